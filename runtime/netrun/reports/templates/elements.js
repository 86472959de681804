// Makes elements. Text only ever goes in as text.
const byId = id => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const brief = value => String(+value.toPrecision(3));

// A node's activation at a moment. Before the pools start, they are as at their first step.
const valueAt = (scene, node, moment) =>
  node.values[Math.min(Math.max(0, moment - scene.axis.first_moment), node.values.length - 1)] ?? 0;

const poolsOf = scene => [...scene.rows, ...scene.control_rows].flat();
