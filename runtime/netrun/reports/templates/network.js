// The pools as rows of buttons, which wrap to any width. Links are drawn between wherever the buttons come to lie.
const network = (() => {
  const root = byId("network");
  let drawn = new Map(), lines = [];

  function poolElement(view, pool) {
    const buttons = pool.nodes.map(node => {
      const classes = node.is_control ? "node is-control" : "node";
      const button = html("button", { class: classes, "data-label": node.label, click: () => view.toggle(node.label) }, node.text);
      button.disabled = node.is_removed;
      drawn.set(node.label, { node, button, pool });
      return button;
    });
    const share = pool.size > buttons.length ? ` (${buttons.length} of ${pool.size.toLocaleString("en")})` : "";
    const caption = html("div", { class: "caption", title: view.scene.terms[pool.caption] ?? "" }, pool.caption + share,
      pool.damage ? html("span", { class: "damage" }, ` lesion: ${pool.damage}`) : "");
    return html("div", { class: "pool", role: "group", "aria-label": pool.caption }, caption, html("div", { class: "nodes" }, ...buttons));
  }

  function build(view) {
    const { scene } = view, rowsOf = rows => rows.map(row => html("div", { class: "row" }, ...row.map(pool => poolElement(view, pool))));
    drawn = new Map();
    lines = scene.links.map(([, , kind]) => svg("line", { class: kind }));
    root.replaceChildren(svg("svg", { id: "links" }, ...lines), ...rowsOf(scene.rows));
    if (scene.control_rows.length) {
      const about = "Control network. The yellow nodes are on: each lets one pool above make its selection.";
      root.append(html("div", { class: "control" }, html("div", { class: "caption" }, about), ...rowsOf(scene.control_rows)));
    }
    root.hidden = byId("reading-the-network").hidden = !scene.rows.length;
    byId("reading-the-damage").hidden = !poolsOf(scene).some(pool => pool.damage);
    arrange(view);
  }

  function arrange({ scene }) {
    const origin = root.getBoundingClientRect();
    const boxes = new Map([...drawn].map(([label, { button }]) => [label, button.getBoundingClientRect()]));
    scene.links.forEach(([sender, receiver], index) => {
      const [upper, lower] = [boxes.get(sender), boxes.get(receiver)].sort((a, b) => a.top - b.top);
      filled(lines[index], {
        x1: upper.left + upper.width / 2 - origin.left, y1: upper.bottom - origin.top,
        x2: lower.left + lower.width / 2 - origin.left, y2: lower.top - origin.top,
      }, []);
    });
  }

  function show(view) {
    const { scene, moment, picks } = view;
    const notes = scene.notes.filter(note => note.moment === moment).filter((note, place) => note.is_fault || !place);
    const contests = [...notes, ...scene.selections.filter(row => row.moment === moment)].map(each => each.nodes);
    const winners = new Set(contests.map(nodes => nodes[0]));
    const rivals = new Set((notes.length ? notes.map(note => note.nodes) : contests).map(nodes => nodes[1]));
    const morph = scene.morphs[story.currentMorph(view)]?.node;
    // Activation need have no ceiling, so shades go by the most active node of the moment where all are far from 1.
    const plain = [...drawn.values()].filter(({ node }) => !node.is_control);
    const top = Math.max(...plain.map(({ node }) => valueAt(scene, node, moment)), 0.05);
    for (const [label, { node, button, pool }] of drawn) {
      const value = valueAt(scene, node, moment), level = Math.min(1, Math.max(0, value) / top);
      if (!node.is_removed) {
        button.style.background = node.is_control ? (value ? "#f0e442" : "#fff") : `hsl(204 75% ${100 - 68 * level}%)`;
        button.style.color = level > 0.75 && !node.is_control ? "#fff" : "#111";
      }
      button.title = `${node.text} (${pool.caption}): ${node.is_removed ? "removed" : brief(value)}`;
      button.setAttribute("aria-pressed", picks.includes(label));
      button.classList.toggle("winner", winners.has(label));
      button.classList.toggle("rival", rivals.has(label));
      button.classList.toggle("current", label === morph);
    }
    scene.links.forEach(([sender, receiver], index) => lines[index].classList.toggle("near", picks.includes(sender) || picks.includes(receiver)));
  }

  return { build, show, arrange };
})();
