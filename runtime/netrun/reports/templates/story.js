// What happened, in words: the verdict and its notes, the output so far, and the table of selections.
const story = (() => {
  const showButton = (view, item, text, label) => html("button", { click: () => view.focus(item), "aria-label": label }, text);

  function build(view) {
    const { scene } = view;
    byId("story").className = scene.is_wrong ? "wrong" : "";
    byId("verdict").textContent = scene.verdict;
    byId("notes").replaceChildren(...scene.notes.map(note => html(
      "li", { class: note.is_fault ? "fault" : "" }, `${note.text} `,
      note.moment in scene.moments ? showButton(view, note, "Show", `show ${scene.moments[note.moment]}`) : "",
    )));
    byId("speech").hidden = !scene.sounds.length;
    const heads = scene.rows.length ? ["when", "among", "winner", "runner-up"] : ["when", "gave", "its weakest unit", "strongest other"];
    byId("selections").hidden = !scene.selections.length;
    byId("selections").open = !scene.rows.length;
    document.querySelector("#selections table").replaceChildren(
      html("thead", {}, html("tr", {}, ...heads.map(head => html("th", {}, head)))),
      html("tbody", {}, ...scene.selections.filter(row => row.moment in scene.moments).map(row => html(
        "tr", { class: row.is_wrong ? "wrong" : "" },
        ...[showButton(view, row, scene.moments[row.moment], `show ${scene.moments[row.moment]}`), row.place, row.winner, row.rival]
          .map(cell => html("td", {}, cell)),
      ))),
    );
    const terms = Object.entries(scene.terms);
    byId("terms").hidden = !terms.length;
    document.querySelector("#terms dl").replaceChildren(...terms.flatMap(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]));
  }

  // The morph of the sound that is being worked on.
  const currentMorph = ({ scene, moment }) => (scene.sounds.find(sound => sound.moment >= moment && sound.morph !== null))?.morph;

  function show(view) {
    const { scene, moment } = view, current = currentMorph(view);
    const said = scene.sounds.filter(sound => sound.moment <= moment);
    byId("output").replaceChildren(...said.flatMap((sound, place) => {
      const before = said[place - 1];
      const starts = before && before.morph !== null && sound.morph !== null && before.morph !== sound.morph;
      const classes = [sound.is_wrong && "wrong", sound.morph === current && "current"].filter(Boolean).join(" ");
      return [starts ? html("span", { class: "boundary" }, "+") : before ? scene.separator : "", html("span", { class: classes }, sound.text)];
    }));
    const morph = scene.morphs[current];
    byId("morph").textContent = morph ? `now due: ${morph.text} (${morph.slot})` : "";
  }

  return { build, show, currentMorph };
})();
