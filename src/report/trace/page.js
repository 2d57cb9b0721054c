// Steps through the trace of each panel.
//
// A step has `event`, `text`, the tree `node`, the index of its `picture`, and `top`, the last entry of its trail.
// A picture is a list of runs [first, count] of `elements`, the first of which is the SVG start tag.

const PLAY_INTERVAL_MS = 450;
// A level with more trail entries lists its decision and its last entries.
const MAX_LEVEL_ENTRIES = 60;
const MAX_LEARNED_CLAUSES = 200;
const LEAF_EVENTS = new Set(["conflict", "reject", "dead end", "solution"]);
const ACTIONS_BY_KEY = {
  Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "next", ArrowDown: "conflict", End: "last",
};

function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

// Scrolls only `pane`, and only if `element` is outside its viewport.
function scrollPaneTo(pane, element) {
  if (!element) return;
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - outer.width / 2;
}

class TracePanel {
  position = 0;
  timer = null;

  constructor(root) {
    this.root = root;
    Object.assign(this, JSON.parse(this.find("script").textContent));
    this.entries = this.entries.map(([literal, name, level, isDecision, antecedents, previous, step]) =>
      ({ literal, name, level, isDecision, antecedents, previous, step }));
    this.lastIndex = this.steps.length - 1;
    this.nodeGroups = [...root.querySelectorAll("[data-node]")];
    this.firstStepByNode = [];
    this.steps.forEach((step, index) => (this.firstStepByNode[step.node] ??= index));

    const visibility = {
      ".picture": this.pictures.length > 0,
      ".formula": this.formula !== null,
      ".trail": this.entries.length > 0,
      ".graph": this.entries.some((entry) => entry.antecedents.length > 0),
    };
    for (const [pane, isVisible] of Object.entries(visibility)) this.find(pane).parentElement.hidden = !isVisible;
    const diagram = this.find(".diagram svg");
    diagram.style.setProperty("--width", `${diagram.getAttribute("width")}px`);

    this.find(".slider").max = this.lastIndex;
    this.find(".slider").addEventListener("input", (event) => this.goToStep(Number(event.target.value)));
    root.addEventListener("change", () => this.renderStep(this.position));
    root.addEventListener("click", (event) => {
      const { action, node, step } = event.target.closest("[data-action], [data-node], [data-step]")?.dataset ?? {};
      if (action) this.runAction(action);
      else if (node ?? step) this.goToStep(Number(step ?? this.firstStepByNode[node]));
    });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  runAction(action) {
    if (action === "play") return this.togglePlayback();
    const leaf = this.steps.findIndex((step, index) => index > this.position && LEAF_EVENTS.has(step.event));
    const conflict = leaf < 0 ? this.lastIndex : leaf;
    this.goToStep({ first: 0, back: this.position - 1, next: this.position + 1, conflict, last: this.lastIndex }[action]);
  }

  goToStep(index) {
    this.stopPlayback();
    this.renderStep(index);
  }

  stopPlayback() {
    clearInterval(this.timer);
    this.timer = null;
    this.find('[data-action="play"]').textContent = "Play";
  }

  togglePlayback() {
    if (this.timer !== null) return this.stopPlayback();
    this.find('[data-action="play"]').textContent = "Pause";
    this.timer = setInterval(() => this.renderStep(this.position + 1), PLAY_INTERVAL_MS);
    this.renderStep(this.position === this.lastIndex ? 0 : this.position + 1);
  }

  renderStep(index) {
    this.position = Math.max(0, Math.min(this.lastIndex, index));
    const step = this.steps[this.position];
    this.find(".text").textContent = step.text;
    this.find(".position").textContent = `step ${this.position} of ${this.lastIndex}`;
    this.find(".slider").value = this.position;
    for (const button of this.root.querySelectorAll('[data-action]:not([data-action="play"])')) {
      button.disabled = this.position === (["first", "back"].includes(button.dataset.action) ? 0 : this.lastIndex);
    }
    const runs = this.pictures[step.picture] ?? [];
    const markup = runs.flatMap(([first, count]) => this.elements.slice(first, first + count)).join("");
    this.find(".picture").innerHTML = markup && `${markup}</svg>`;

    const trail = [];
    for (let entry = step.top ?? null; entry !== null; entry = this.entries[entry].previous) trail.push(entry);
    trail.reverse();
    this.renderDiagram(step);
    this.renderTrail(step, trail);
    if (this.formula) this.renderFormula(step, trail);
    this.renderGraph(step);
    if (this.position === this.lastIndex) this.stopPlayback();
  }

  renderDiagram(step) {
    const path = new Set();
    for (let node = step.node; node !== null; node = this.parents[node]) path.add(node);
    for (const group of this.nodeGroups) {
      const node = Number(group.dataset.node);
      group.classList.toggle("future", this.firstStepByNode[node] > this.position);
      group.classList.toggle("path", path.has(node));
      group.classList.toggle("current", node === step.node);
    }
    scrollPaneTo(this.find(".diagram"), this.find(".current > :last-child"));
  }

  renderTrail(step, trail) {
    const antecedents = new Set(step.conflict ?? (step.event === "propagate" ? this.entries[step.top].antecedents : []));
    const createLiteral = (index) => {
      const entry = this.entries[index];
      const element = createElement("span", "literal", entry.name);
      element.classList.toggle("decision", entry.isDecision);
      element.classList.toggle("antecedent", antecedents.has(index));
      element.classList.toggle("assigned", entry.step === this.position && !entry.isDecision);
      element.title = this.steps[entry.step].text;
      element.dataset.step = entry.step;
      return element;
    };
    const rows = [...Map.groupBy(trail, (index) => this.entries[index].level)].map(([level, [first, ...rest]]) => {
      const omittedCount = rest.length - MAX_LEVEL_ENTRIES;
      const note = omittedCount > 0 ? ` ${omittedCount} more ` : "";
      const listed = rest.slice(-MAX_LEVEL_ENTRIES).map(createLiteral);
      return createElement("div", "", createElement("b", "", level), createLiteral(first), note, ...listed);
    });
    const pane = this.find(".trail");
    pane.replaceChildren(...rows);
    pane.scrollTop = pane.scrollHeight;
  }

  renderFormula(step, trail) {
    const trueLiterals = new Set(trail.map((index) => this.entries[index].literal));
    if (step.event === "reject") trueLiterals.add(step.literal);
    const toKey = (clause) => [...new Set(clause)].sort().join();
    const reasonKey = step.event === "propagate" && step.clause ? toKey(step.clause) : null;
    const createClause = (clause, className) => {
      const element = createElement("span", className);
      clause.toSorted((a, b) => Math.abs(a) - Math.abs(b)).forEach((literal, index) => {
        const variable = Math.abs(literal);
        const name = (literal < 0 ? "¬" : "") + (this.formula.names[variable - 1] ?? `aux${variable}`);
        const value = trueLiterals.has(literal) ? "true" : trueLiterals.has(-literal) ? "false" : "";
        element.append(index > 0 ? " ∨ " : "", createElement("span", value, name));
      });
      if (clause.length === 0) element.append("empty clause");
      const nonFalseCount = new Set(clause.filter((literal) => !trueLiterals.has(-literal))).size;
      const isSatisfied = clause.some((literal) => trueLiterals.has(literal));
      element.classList.add(isSatisfied ? "satisfied" : (["falsified", "unit"][nonFalseCount] ?? "unresolved"));
      element.classList.toggle("reason", toKey(clause) === reasonKey);
      return element;
    };
    const learnSteps = this.steps.slice(0, this.position + 1).filter((other) => other.event === "learn");
    const pane = this.find(".formula");
    pane.replaceChildren(
      ...this.formula.clauses.map((clause) => createClause(clause, "clause")),
      ...(learnSteps.length > 0 ? [createElement("div", "", "Learned clauses")] : []),
      ...learnSteps.slice(-MAX_LEARNED_CLAUSES).map((other) => createClause(other.clause, "clause learned")),
    );
    scrollPaneTo(pane, step.event === "learn" ? pane.lastChild : (this.find(".reason") ?? this.find(".falsified")));
  }

  renderGraph(step) {
    // A backjump keeps the graph of its conflict.
    const source = step.event === "backjump" ? this.steps[this.position - 1] : step;
    const pane = this.find(".graph");
    if (source.conflict || ["propagate", "decide"].includes(source.event)) drawImplicationGraph(pane, this.entries, source);
    else pane.replaceChildren(createElement("p", "", "This step has no propagation or conflict."));
    scrollPaneTo(pane, pane.querySelector("g"));
  }
}

const panels = [...document.querySelectorAll("article")].map((root) => new TracePanel(root));

// Keys act on every panel.
document.addEventListener("keydown", (event) => {
  const activatesControl = event.key === " " && event.target.matches?.("button, .zoom");
  if (!ACTIONS_BY_KEY[event.key] || activatesControl || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  for (const panel of panels) panel.runAction(ACTIONS_BY_KEY[event.key]);
});

// The fragment `#12` selects step 12, and `#12,30` selects a step for each panel.
const initialSteps = location.hash.slice(1).split(",").map((number) => Number.parseInt(number, 10) || 0);
panels.forEach((panel, index) => panel.renderStep(initialSteps[index] ?? initialSteps[0]));
