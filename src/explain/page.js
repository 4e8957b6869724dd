// Shows the data that page.c wrote. The state is a piece of code, a call in its inline tree, and a line of that
// call's method; it is kept in the address, so that links and the back button work.
"use strict";

const parsed = new Map();

function load(kind, number) {
    const id = `${kind}-${number}`;
    if (!parsed.has(id))
        parsed.set(id, JSON.parse(document.getElementById(id).textContent));
    return parsed.get(id);
}

const index = load("index", 0);
const shown = {code: -1, call: -1};

// ---- Elements. Strings only ever become text. ----

function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

const span = (className, text) => element("span", className, text);
const note = text => element("p", "note", text);
const share = basisPoints => span("share", basisPoints >= 5 ? `${(basisPoints / 100).toFixed(1)}%` : "");

// A click on it shows that place.
function row(code, call, line, ...children) {
    const made = element("div", "row", ...children);
    made.place = {code, call, line};
    return made;
}

function fill(id, children, otherwise) {
    const fragment = document.createDocumentFragment();
    for (const child of children.length ? children : [note(otherwise)])
        fragment.append(child);
    document.getElementById(id).replaceChildren(fragment);
}

function setText(id, text) {
    document.getElementById(id).textContent = text;
}

// ---- The inline tree ----

// The line of `call` that a place lies in, through any calls inlined there, or -1.
function lineWithin(calls, call, innerCall, line) {
    while (innerCall > call)
        [innerCall, line] = calls[innerCall];
    return innerCall === call ? line : -1;
}

function timeAt(code, call, isWanted) {
    let total = 0;
    for (const [innerCall, line, time] of code.samples)
        total += isWanted(lineWithin(code.calls, call, innerCall, line)) ? time : 0;
    return total;
}

function showTree(number, code) {
    const children = code.calls.map(() => []), misses = code.calls.map(() => 0), rows = [];
    code.calls.forEach(([parent], call) => call && children[parent].push(call));
    for (const [call, , isMiss] of code.findings)
        misses[call] += isMiss;
    const visit = (call, depth) => {
        const [, line, , name] = code.calls[call], label = span("", name);
        label.style.marginLeft = `${depth * 0.8}em`;
        rows.push(row(number, call, 0, share(timeAt(code, call, within => within >= 0)), label,
            span("faint", line ? `at ${line}` : ""), span("missed", misses[call] ? `${misses[call]} missed` : "")));
        for (const child of children[call].sort((a, b) => code.calls[a][1] - code.calls[b][1]))
            visit(child, depth + 1);
    };
    visit(0, 0);
    fill("tree", rows);
}

// ---- Code and methods ----

function showCode(number) {
    const code = load("code", number), [, , name, title] = index.codes[number];
    setText("name", name);
    setText("title", title);
    setText("size", code.problem ? "" : `${code.bytes} bytes, ${code.instructions.length} instructions`);
    showTree(number, code);
    fill("machine", code.instructions.map(([call, line, offset, text, comment]) =>
        row(number, call, line, span("number", offset.toString(16)), text, span("faint", comment && `; ${comment}`))),
    `None: ${code.problem}.`);
}

function findingsAt(code, call, line) {
    const seen = new Set();
    return code.findings
        .filter(([inCall, atLine, , text]) => inCall === call && atLine === line && !seen.has(text) && seen.add(text))
        .map(([, , isMiss, text, advice]) =>
            element("div", `finding ${isMiss ? "missed" : "done"}`, text, span("faint", advice && `try: ${advice}`)));
}

function showCall(number, call) {
    const code = load("code", number), method = load("method", code.calls[call][2]);
    const lines = method.source
        ? method.source.replace(/\r?\n$/, "").split(/\r?\n/).map((text, i) => [method.firstLine + i, text])
        : [...new Set(method.bytecode.map(([line]) => line))].sort((a, b) => a - b).map(line => [line, ""]);
    const indent = Math.min(...lines.map(([, text]) => text.trim() ? text.search(/\S/) : Infinity));
    setText("file", method.source ? method.file : `${method.file} was not found; --source-path can name its folder or jar`);
    fill("source", lines.flatMap(([line, text]) => [
        row(number, call, line, share(timeAt(code, call, within => within === line)), span("number", line || ""), text.slice(indent)),
        ...findingsAt(code, call, line),
    ]));
    fill("bytecode", method.bytecode.map(([line, bci, text]) => row(number, call, line, span("number", bci), text)));
    for (const instruction of document.querySelectorAll("#machine .row"))
        instruction.classList.toggle("outside", lineWithin(code.calls, call, instruction.place.call, 0) < 0);
}

// Marks the chosen rows of a pane, and brings the first into view unless one is there already.
function mark(id, isChosen) {
    const pane = document.getElementById(id), chosen = [];
    for (const child of pane.querySelectorAll(".row"))
        if (child.classList.toggle("chosen", isChosen(child.place)))
            chosen.push(child);
    const isInView = child => child.offsetTop >= pane.scrollTop && child.offsetTop < pane.scrollTop + pane.clientHeight - 16;
    if (chosen.length && !chosen.some(isInView))
        pane.scrollTop = chosen[0].offsetTop - pane.clientHeight / 3;
}

function show({code, call, line}) {
    const {calls} = load("code", code);
    if (code !== shown.code)
        showCode(code);
    if (code !== shown.code || call !== shown.call)
        showCall(code, call);
    Object.assign(shown, {code, call});
    mark("misses", place => place.code === code && place.call === call && place.line === line);
    mark("codes", place => place.code === code);
    mark("tree", place => place.call === call);
    for (const id of ["source", "bytecode", "machine"])
        mark(id, place => line > 0 && lineWithin(calls, call, place.call, place.line) === line);
}

// ---- The start ----

function showAddress() {
    const [code, call, line] = location.hash.slice(1).split("-").map(Number);
    if (index.codes[code] && load("code", code).calls[call])
        show({code, call, line});
    else if (index.codes.length)
        show(document.querySelector("nav .row").place);
}

document.title = `${index.program} on Hearth`;
setText("program", document.title);
setText("totals", `${index.samples} samples, ${index.optimized}% in optimized code`);
fill("misses", index.misses.map(([call, line, code, cost, place, text]) =>
    row(code, call, line, share(cost), element("span", "", element("b", "", place), text))), "None.");
fill("codes", index.codes.map(([time, name, , title], code) =>
    row(code, 0, 0, share(time), element("span", "", name, span("faint", title.startsWith("quick") ? " quick" : title.includes("loop") ? " loop" : "")))),
"None of the program's own code ran for long enough to be compiled.");

document.addEventListener("click", event => {
    const clicked = event.target.closest(".row");
    if (!clicked)
        return;
    show(clicked.place);
    location.hash = `${clicked.place.code}-${clicked.place.call}-${clicked.place.line}`;
});
window.addEventListener("hashchange", showAddress);
showAddress();
