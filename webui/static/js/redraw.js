// Changes a part of the page into a newer rendering of it, in place, with idiomorph. The focus, the scroll, what has
// been typed or chosen, and a button under a finger all survive.

import { Idiomorph } from "./vendor/idiomorph-0.8.0.js";

// What a person can change in each kind of element, and the property that holds the server's default for it.
const USERS_STATE = {
  input: { value: "defaultValue", checked: "defaultChecked" },
  option: { selected: "defaultSelected" },
  textarea: { value: "defaultValue" },
};

export function redraw(part, rendering) {
  // A custom element whose id has changed starts afresh. Idiomorph would add its successor empty, to move old parts into it,
  // but it needs its children when it is connected.
  const ids = new Set([...rendering.querySelectorAll("[id]")].map((element) => element.getAttribute("id")));
  for (const element of part.querySelectorAll("[id]"))
    if (element.localName.includes("-") && !ids.has(element.id)) element.remove();
  const selfDrawn = new Set(); // custom elements that the server sends empty, and that draw their own content
  Idiomorph.morph(part, rendering, {
    callbacks: {
      beforeNodeMorphed(old, fresh) {
        if (old.localName?.includes("-") && !fresh.hasChildNodes()) selfDrawn.add(old);
        return !old.matches?.("dialog[open], [data-keep]");
      },
      beforeNodeRemoved: (node) => !selfDrawn.has(node.parentNode),
      beforeAttributeUpdated: (name, { localName }, change) =>
        !USERS_STATE[localName]?.[name] && !(name === "open" && change === "remove"),
      // A browser shows a new default only in a field that nobody has changed.
      afterNodeMorphed(old, fresh) {
        for (const name of Object.values(USERS_STATE[old.localName] ?? {}))
          if (old[name] !== fresh[name]) old[name] = fresh[name];
      },
    },
  });
}
