import { h } from "../../js/dom.js";
import { t } from "../../js/text.js";
import { person } from "../../js/widgets.js";

const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

function bidding({ past, own_bid }, seat) {
  const button = (number) => h("button.big", { onclick: () => seat.move("bid", { number }) }, number);
  const line = ([playerId, number]) => h("li.row.spread", person(seat, playerId), h("strong", number));
  return {
    key: past.length,
    eyebrow: t("round", { n: past.length + 1 }),
    title: own_bid ? t("bid.made", { n: own_bid }) : t("bid.title"),
    body: [
      seat.can("bid") && h("div.lowest-number-pad", NUMBERS.map(button)),
      past.length > 0 && h("ul.paper.narrow.stack.tight", Object.entries(past.at(-1)).map(line)),
    ],
  };
}

export default { views: { bidding }, emblem: () => h("span.lowest-number-emblem", "1") };
