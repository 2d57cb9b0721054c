"use strict";

// Draws the part of the implication graph that leads to a conflict or to a propagated literal. The layout is layered
// (Sugiyama, Tagawa and Toda, 1981). The layers keep the two sides of the first-UIP cut apart, so the cut is a line.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
// With more vertices the graph is illegible, and the earliest implications are omitted.
const MAX_GRAPH_VERTICES = 48;
const CONFLICT = Infinity;
const [VERTEX_HEIGHT, ROW_GAP, LAYER_GAP, CHARACTER_WIDTH, GRAPH_MARGIN] = [22, 12, 34, 7.5, 22];

function appendSvgElement(parent, tag, attributes, text = "") {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  parent.append(element);
  return element;
}

// Returns the vertices in reverse trail order, each with its `layer`: the distance from the `sink` on the right.
function collectVertices(entries, sink, sinkSources, level, uip) {
  const vertices = new Map([[sink, { index: sink, successors: [] }]]);
  const pending = [sink];
  const ordered = [];
  let lastConflictLayer = 0;
  let isTruncated = false;
  while (pending.length > 0) {
    const vertex = vertices.get(pending.sort((a, b) => a - b).pop());
    vertex.layer = Math.max(0, ...vertex.successors.map((successor) => successor.layer + 1));
    if (vertex.index > uip) lastConflictLayer = Math.max(lastConflictLayer, vertex.layer);
    else if (uip !== undefined) vertex.layer = Math.max(vertex.layer, lastConflictLayer + 1);
    ordered.push(vertex);
    const entry = entries[vertex.index];
    const sources = vertex.index === sink ? sinkSources : entry.level === level ? entry.antecedents : [];
    for (const source of sources) {
      if (!vertices.has(source)) {
        if (vertices.size >= MAX_GRAPH_VERTICES && source !== uip) {
          isTruncated = true;
          continue;
        }
        vertices.set(source, { index: source, successors: [] });
        pending.push(source);
      }
      vertices.get(source).successors.push(vertex);
    }
  }
  return { vertices: ordered, lastConflictLayer, isTruncated };
}

// Groups `vertices` by layer. An edge that spans several layers passes through a dummy vertex in each.
function buildLayers(vertices) {
  const layers = [];
  const addVertex = (vertex) => (layers[vertex.layer] ??= []).push(vertex);
  for (const vertex of vertices) {
    addVertex(vertex);
    let tail = vertex;
    let remaining = vertex.successors;
    while (true) {
      tail.heads = remaining.filter((head) => head.layer === tail.layer - 1);
      remaining = remaining.filter((head) => head.layer < tail.layer - 1);
      if (remaining.length === 0) break;
      const dummy = { layer: tail.layer - 1, isDummy: true };
      tail.heads.push(dummy);
      addVertex((tail = dummy));
    }
  }
  return layers;
}

// Sets `x`, `y` and `width`. A vertex is near the barycenter of its heads, which reduces crossings.
function positionLayers(layers) {
  let right = 0;
  for (const layer of layers) {
    const width = Math.max(0, ...layer.map((vertex) => (vertex.label?.length ?? 0) * CHARACTER_WIDTH + 10));
    for (const vertex of layer) {
      const barycenter = vertex.heads.reduce((sum, head) => sum + head.y, 0) / (vertex.heads.length || 1);
      Object.assign(vertex, { x: right - width / 2, width, barycenter });
    }
    layer.sort((a, b) => a.barycenter - b.barycenter);
    let bottom = -Infinity;
    for (const vertex of layer) {
      const halfHeight = ((vertex.isDummy ? 0 : VERTEX_HEIGHT) + ROW_GAP) / 2;
      vertex.y = Math.max(vertex.barycenter, bottom + halfHeight);
      bottom = vertex.y + halfHeight;
    }
    const drift = layer.reduce((sum, vertex) => sum + vertex.y - vertex.barycenter, 0) / layer.length;
    for (const vertex of layer) vertex.y -= drift;
    right -= width + LAYER_GAP;
  }
}

// Replaces the content of `pane` with the graph of `step`, which has a conflict or has propagated its top entry.
function drawImplicationGraph(pane, entries, step) {
  const sink = step.conflict ? CONFLICT : step.top;
  const { level, antecedents } = entries[step.top];
  const { vertices, lastConflictLayer, isTruncated } =
    collectVertices(entries, sink, step.conflict ?? antecedents, level, step.uip);
  for (const vertex of vertices) {
    const entry = entries[vertex.index];
    vertex.label = entry ? `${entry.name}@${entry.level}` : "conflict";
  }
  const layers = buildLayers(vertices);
  positionLayers(layers);

  const all = layers.flat();
  const left = Math.min(...all.map((vertex) => vertex.x - vertex.width / 2)) - GRAPH_MARGIN;
  const top = Math.min(...all.map((vertex) => vertex.y)) - 2 * GRAPH_MARGIN;
  const bottom = Math.max(...all.map((vertex) => vertex.y)) + 2 * GRAPH_MARGIN;
  const width = GRAPH_MARGIN - left;
  pane.replaceChildren();
  const svg = appendSvgElement(pane, "svg", { viewBox: `${left} ${top} ${width} ${bottom - top}` });
  svg.style.setProperty("--width", `${width}px`);
  const hasCut = step.uip !== undefined;
  for (const tail of all) {
    const start = tail.x + tail.width / 2;
    for (const head of tail.heads) {
      const end = head.x - head.width / 2;
      const middle = (start + end) / 2 - 3;
      const curve = `M${start},${tail.y} C${middle},${tail.y} ${middle},${head.y} ${end - 6},${head.y} h6`;
      const isCrossing = hasCut && head.layer === lastConflictLayer;
      appendSvgElement(svg, "path", {
        class: isCrossing ? "edge crossing" : "edge",
        d: curve + (head.isDummy ? `h${head.width}` : "l-6,-3.5 m6,3.5 l-6,3.5"),
      });
    }
  }
  for (const { index, x, y, width, label } of vertices) {
    const entry = entries[index];
    const group = appendSvgElement(svg, "g", entry ? { "data-step": entry.step } : { class: "conflict" });
    group.classList.toggle("decision", entry?.isDecision === true);
    group.classList.toggle("earlier", entry?.level < level);
    group.classList.toggle("in-clause", hasCut && step.clause.includes(-entry?.literal));
    appendSvgElement(group, "rect", { x: x - width / 2, y: y - VERTEX_HEIGHT / 2, width, height: VERTEX_HEIGHT, rx: 5 });
    appendSvgElement(group, "text", { x, y: y + 4.5 }, label);
  }
  if (hasCut) {
    const [{ x, width }] = layers[lastConflictLayer];
    const cutX = x - width / 2 - LAYER_GAP / 2;
    appendSvgElement(svg, "path", { class: "cut", d: `M${cutX},${top + 22} V${bottom - 22}` });
    const name = entries[step.uip].name;
    appendSvgElement(svg, "text", { class: "note", x: cutX, y: top + 15 }, `cut: first UIP ${name}`);
  }
  if (isTruncated) {
    appendSvgElement(svg, "text", { class: "note", x: left + width / 2, y: bottom - 6 }, "earlier implications omitted");
  }
}

