// Which scene and moment are shown, and which nodes are picked. The address holds the first two.
const parts = [story, curves, network, layers], slider = byId("step"), menu = byId("scene");
const added = new Set(), dropped = new Set();  // the reader's own picks, which last from run to run
let timer = null, suggested = [];

const view = {
  scene: null,
  moment: 0,
  get picks() {
    return [...new Set([...suggested, ...added])].filter(label => !dropped.has(label));
  },
  toggle(label) {
    const [from, to] = this.picks.includes(label) ? [added, dropped] : [dropped, added];
    from.delete(label);
    to.add(label);
    draw();
  },
  // Go to a note or a selection, and plot its nodes.
  focus({ moment, nodes }) {
    nodes.forEach(label => dropped.delete(label));
    suggest(moment, nodes);
    goTo(moment);
  },
};

const clamped = moment => Math.min(Math.max(0, moment), view.scene.moments.length - 1);
const address = () => `#run=${view.scene.key}&step=${view.moment - view.scene.zero}`;

function suggest(moment, nodes) {
  suggested = nodes;
  view.moment = clamped(moment);
  byId("zoom").checked = curves.needsZoom(view);
}

function draw() {
  slider.value = view.moment - view.scene.zero;
  slider.setAttribute("aria-valuetext", view.scene.moments[view.moment]);
  byId("moment").textContent = view.scene.moments[view.moment];
  parts.forEach(part => part.show(view));
}

function stop() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function goTo(moment) {
  stop();
  view.moment = clamped(moment);
  draw();
  // Some browsers refuse to change the address many times a second, as dragging would.
  clearTimeout(goTo.later);
  goTo.later = setTimeout(remember, 150);
}

function remember() {
  clearTimeout(goTo.later);
  history.replaceState(null, "", address());
}

function open(scene) {
  stop();
  clearTimeout(goTo.later);
  view.scene = scene;
  menu.value = scene.key;
  Object.assign(slider, { min: -scene.zero, max: scene.moments.length - 1 - scene.zero });
  const first = scene.notes.find(note => note.moment !== null);
  suggest(first?.moment ?? scene.moments.length - 1, first?.nodes ?? []);
  parts.forEach(part => part.build(view));
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1)), step = parseInt(asked.get("step"));
  open(scenes.find(scene => scene.key === asked.get("run")) ?? scenes[0]);
  if (!Number.isNaN(step)) view.moment = clamped(view.scene.zero + step);
  draw();
}

byId("play").onclick = () => {
  if (timer) return goTo(view.moment);
  const last = view.scene.moments.length - 1;
  if (view.moment === last) goTo(0);
  byId("zoom").checked = false;
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    if (view.moment === last) return goTo(last);
    view.moment += 1;
    draw();
  }, view.scene.rows.length ? 120 : 700);
};
byId("back").onclick = () => goTo(view.moment - 1);
byId("forward").onclick = () => goTo(view.moment + 1);
byId("zoom").onchange = draw;
slider.oninput = () => goTo(view.scene.zero + +slider.value);
menu.onchange = () => {
  remember();
  open(scenes[menu.selectedIndex]);
  draw();
  history.pushState(null, "", address());
};
addEventListener("keydown", event => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!way || event.altKey || event.metaKey || event.ctrlKey || [slider, menu].includes(event.target)) return;
  event.preventDefault();
  goTo(view.moment + way);
});
addEventListener("hashchange", followAddress);
addEventListener("pageshow", followAddress);
for (const type of ["resize", "beforeprint", "afterprint"]) addEventListener(type, () => { network.arrange(view); draw(); });
matchMedia("print").addEventListener("change", () => { network.arrange(view); draw(); });

menu.append(...scenes.map(scene => new Option(scene.title, scene.key)));
menu.hidden = scenes.length === 1;
followAddress();
