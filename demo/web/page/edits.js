// Ready edits of the guard chart. Each is a list of [old text, new text].

const STUNNED = `        "Stunned": (`;

export const EDITS = [
  {
    name: "Cowards",
    effect: "A guard that sees you, or hears a shout, runs for the barracks",
    changes: [
      [`(on: "Spotted", hand_to: "Hunting")`, `(on: "Spotted", to: "Fleeing")`],
      [`(on: "Shout", run: "note_shout", to: "Searching")`, `(on: "Shout", to: "Fleeing")`],
      [
        STUNNED,
        `        "Fleeing": (
          enter: "shout",
          systems: "flee",
          edges: [(after: "5s", to: "Returning")],
        ),
${STUNNED}`,
      ],
    ],
  },
  {
    name: "Sleepers",
    effect: "Guards nap on patrol, and see nothing until a noise or a shout wakes them",
    changes: [
      [
        `systems: "patrol",
              edges: [`,
        `systems: "patrol",
              edges: [
                (after: "2s", to: "Napping"),`,
      ],
      [
        STUNNED,
        `        "Napping": (
          edges: [
            (on: "Clue", run: "note_clue", to: "Suspicious"),
            (on: "Shout", run: "note_shout", to: "Searching"),
            (after: "4s", to: "Returning"),
          ],
        ),
${STUNNED}`,
      ],
    ],
  },
  {
    name: "Veterans",
    effect: "Guards react at once, hunt on a shout, search for a minute and shrug off a blow",
    changes: [
      [`"look", every: "200ms"`, `"look", every: "50ms"`],
      [`(on: "Shout", run: "note_shout", to: "Searching")`, `(on: "Shout", to: "Hunting")`],
      [`"900ms"`, `"100ms"`],
      [`"6s"`, `"1min"`],
      [`"450ms"`, `"250ms"`],
      [`"1.5s"`, `"200ms"`],
    ],
  },
];

/** The chart's text with an edit made. */
export function edited(chart, { name, changes }) {
  return changes.reduce((text, [old, replacement]) => {
    if (!text.includes(old)) throw new Error(`"${name}" no longer fits the guard chart`);
    return text.replace(old, () => replacement);
  }, chart);
}
