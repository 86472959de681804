site_name: netc
site_description: Connectionist models of language, for psycholinguists
theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
use_directory_urls: false  # so that the site opens from a folder, without a server
strict: true
exclude_docs: "*.py"
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start:
      - index.md
      - tutorial.md
      - gallery.md
      - limits.md
  - Speaking:
      - production.md
      - slips.md
      - phrases.md
      - lexical_bias.md
      - finnish.md
  - Reading and learning:
      - time.md
      - dual_route.md
      - reading.md
      - evaluation.md
      - patterns.md
      - learning.md
  - Studies:
      - experiments.md
      - fitting.md
      - seeing.md
      - r.md
  - Reference:
      - language.md
      - layers.md
      - equations.md
      - lens.md
      - files.md
      - results.md
      - speed.md
      - architecture.md
