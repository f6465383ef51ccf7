// Users' text reaches the page only through textContent and the canvas.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COLOURS = ["#bfdcff", "#ffd9a8", "#c4ecc0", "#f7c6d9", "#ddd0f7", "#fbeea0", "#b8ebe6", "#e3d5c5"];
const entities = new Map(data.nodes.map((node) => [node.id, node]));
const types = [...new Set(data.nodes.map((node) => node.type))].sort();
const colour = (type) => COLOURS[types.indexOf(type) % COLOURS.length];
const facts = data.edges.map((edge, id) => ({ ...edge, id, width: 1 + Math.log2(edge.count) }));
const lowest = () => Number(byId("score").value);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function mark(text, type) {
  const marked = element("mark", text);
  marked.style.background = colour(type);
  marked.title = type ?? "";
  return marked;
}

function passage({ document: name, parts, cut }) {
  const paragraph = element("p", "");
  paragraph.append(element("small", `Document ${name}`));
  for (const [text, id] of parts) {
    const piece = id === null ? text : mark(text, entities.get(id).type);
    if (id !== null) piece.onclick = () => focus(id);
    paragraph.append(piece);
  }
  if (cut) paragraph.append(element("small", "The rest of this text is not shown."));
  return paragraph;
}

function show(chosen) {
  byId("evidence").replaceChildren(...chosen.flatMap((fact) => {
    const best = fact.count > fact.evidence.length ? `; the best ${fact.evidence.length} are shown` : "";
    return [
      element("h2", `${entities.get(fact.from).label} → ${fact.label} → ${entities.get(fact.to).label}`),
      element("small", `Score ${fact.score.toFixed(2)}, stated ${fact.count === 1 ? "once" : `${fact.count} times`}${best}`),
      ...fact.evidence.map(passage),
    ];
  }));
}

const factsOf = (id) => facts.filter((fact) => (fact.from === id || fact.to === id) && fact.score >= lowest());

function focus(id) {
  network.selectNodes([id]);
  network.focus(id, { animation: true });
  show(factsOf(id));
}

// Facts between the same two nodes bend apart, so that each can be read and clicked.
const between = new Map();
for (const fact of facts) {
  const pair = String([fact.from, fact.to].sort());
  const earlier = between.get(pair) ?? 0;
  between.set(pair, earlier + 1);
  const clockwise = (earlier % 2 === 1) === (fact.from < fact.to);
  fact.smooth = earlier > 0 && { type: clockwise ? "curvedCW" : "curvedCCW", roundness: 0.3 * Math.ceil(earlier / 2) };
  fact.selfReference = { size: 20 + 12 * earlier };
}

const nodes = new vis.DataSet(data.nodes.map(({ id, label, type }) => ({ id, label, color: colour(type) })));
const edges = new vis.DataSet(facts.map(({ evidence, ...drawn }) => drawn));
const network = new vis.Network(byId("graph"), { nodes, edges }, {
  nodes: { shape: "box", margin: 8, font: { size: 16 }, widthConstraint: { maximum: 170 } },
  edges: { arrows: { to: { enabled: true, scaleFactor: 0.6 } }, font: { size: 13, align: "top" },
           widthConstraint: { maximum: 110 },
           color: { color: "#8896a4", highlight: "#d9480f" } },
  layout: { randomSeed: 1, improvedLayout: data.nodes.length < 100 },
  physics: { solver: "forceAtlas2Based", stabilization: { iterations: 300 },
             forceAtlas2Based: { springLength: 150, gravitationalConstant: -70, centralGravity: 0.012, avoidOverlap: 0.3 } },
});
network.once("stabilizationIterationsDone", () => {
  network.setOptions({ physics: false });
  document.body.dataset.ready = "true";
});
network.on("click", (hit) => {
  const edge = hit.edges[0] ?? hit.items?.[0]?.edgeId;
  if (hit.nodes.length) show(factsOf(hit.nodes[0]));
  else if (edge !== undefined) show([facts[edge]]);
});

function filter() {
  const kept = facts.filter((fact) => fact.score >= lowest());
  const linked = new Set(kept.flatMap((fact) => [fact.from, fact.to]));
  edges.update(facts.map(({ id, score }) => ({ id, hidden: score < lowest() })));
  nodes.update(data.nodes.map(({ id }) => ({ id, hidden: !linked.has(id) })));
  byId("lowest").textContent = lowest().toFixed(2);
  const part = data.allEdges > facts.length
    ? ` This page holds the ${facts.length} strongest of ${data.allEdges.toLocaleString("en")} facts, by count and then score.`
    : "";
  byId("status").textContent = `${linked.size} entities, ${kept.length} facts.${part}`;
}

byId("score").oninput = filter;
byId("legend").append(...types.filter(Boolean).map((type) => mark(type, type)));
for (const text of data.texts) byId("texts").append(passage(text));
if (data.allTexts > data.texts.length) {
  byId("texts").append(element("p", `These are the first ${data.texts.length} of ${data.allTexts} texts.`, "note"));
}
filter();
