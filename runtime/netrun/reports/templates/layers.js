// The layers: a strip for each, with the most active units of the inputs and outputs named.
const layers = (() => {
  const MOST_OPEN = 3;  // hidden layers
  let rows;

  function build({ scene }) {
    rows = scene.layers.map(layer => {
      const units = html("span"), canvas = html("canvas", { width: layer.frames[0].length, height: 1 });
      const damage = layer.damage ? html("span", { class: "damage" }, `lesion: ${layer.damage} `) : "";
      const box = html("div", { class: "layer" }, html("b", {}, layer.name), html("span", { class: "quiet" }, ` (${layer.role}) `), damage, units, canvas);
      return { layer, box, units, pen: canvas.getContext("2d") };
    });
    const hidden = rows.filter(({ layer }) => layer.is_hidden && !layer.damage);
    const folded = hidden.length > MOST_OPEN ? hidden : [];
    const about = "A strip has a stripe for each unit of a layer: blue above zero, and orange below. A pale one is not taking this step.";
    byId("layers").hidden = !rows.length;
    byId("layers").replaceChildren(
      html("h2", {}, "Layers"), html("p", { class: "quiet" }, about),
      ...rows.filter(row => !folded.includes(row)).map(row => row.box),
      folded.length ? html("details", {}, html("summary", {}, `The ${folded.length} hidden layers`), ...folded.map(row => row.box)) : "",
    );
  }

  function show({ moment }) {
    for (const { layer, box, units, pen } of rows) {
      const own = moment - layer.start;
      const frame = own < 0 ? layer.frames[0].map(() => 0) : layer.frames[Math.min(own, layer.frames.length - 1)];
      box.classList.toggle("idle", own < 0 || own >= layer.frames.length);
      frame.forEach((value, unit) => {
        pen.fillStyle = `hsl(${value < 0 ? 26 : 204} 85% ${100 - 62 * Math.min(1, Math.abs(value))}%)`;
        pen.fillRect(unit, 0, 1, 1);
      });
      const active = frame.map((value, unit) => [value, unit]).filter(([value]) => value > 0.05).sort((a, b) => b[0] - a[0]);
      const named = active.slice(0, 12).map(([value, unit]) => `${layer.units?.[unit]}${value < 1 ? ` (${value.toFixed(2)})` : ""}`);
      units.textContent = layer.units ? named.join(", ") : frame.length === 1 ? frame[0] : "";
    }
  }

  return { build, show };
})();
