// The Predict page: accepting a model's calls as labels, and taking that back.
import { expectDecision, outcome, send } from "../decisions/outbox.js";
import { signIn } from "../decisions/reviewer.js";
import { api } from "../lib/api.js";
import { dataOf, on } from "../lib/dom.js";
import { tell, tellError } from "../lib/messages.js";
import { redraw, shown } from "../shell/router.js";

/** @import { Decision } from "../decisions/outbox.js" */

/**
 * Send a decision on the data set that the button names, and draw the page again once it is saved.
 * @param {HTMLElement} button
 * @param {() => Promise<Omit<Decision, "dataset">>} decision
 */
async function decide(button, decision) {
  if (signIn().readOnly) return tell("Not done: this account is read-only.", "error");
  button.toggleAttribute("disabled", true);
  try {
    const sent = decision().then((own) => send({ dataset: dataOf(button, "dataset"), ...own }));
    await expectDecision(sent);
    await outcome(await sent);
  } catch (error) {
    tellError(error);
  }
  button.toggleAttribute("disabled", false);
  redraw();
}

on("click", "[data-accept-calls]", (button) =>
  decide(button, async () => {
    const asked = { dataset: shown.dataset, stamp: dataOf(button, "acceptCalls") };
    const { parts } = await api(`predict/accept${location.search}`, asked);
    return { action: "label", parts };
  }),
);

on("click", "[data-undo-calls]", (button) =>
  decide(button, async () => ({ action: "undo", undoes: dataOf(button, "undoCalls") })),
);
