"""The judge, on its own."""

from app.content import builtin
from app.contract.games import CompareRequest, Comparison, Verdict
from app.server.access.routes import Service
from app.server.kit.http.bodies import json_router

router = json_router("Judge")
_MAX_PAIRS_AT_ONCE = 10
"""A larger request waits for slices of the time budget."""


@router.post("/judge/compare")
async def compare_words(runtime: Service, body: CompareRequest) -> Comparison:
    """Would these words cancel each other as clues?"""
    judge = (await runtime.content_cache.language(body.language)).judge
    explanations = builtin.phrases(body.language).topics["likeness"]

    def verdict(pair: list[str]) -> Verdict:
        found = judge.compare(*pair)
        return Verdict(same=found.same, sure=found.sure, reason=found.reason, explanation=explanations[found.reason])

    if len(body.pairs) <= _MAX_PAIRS_AT_ONCE:
        return Comparison(verdicts=[verdict(pair) for pair in body.pairs])
    verdicts: list[Verdict] = []
    while len(verdicts) < len(body.pairs):
        # The route takes no key, so all its callers share one turn.
        async with runtime.budget.slice("judge"):
            verdicts += map(verdict, runtime.budget.timed(body.pairs[len(verdicts) :]))
    return Comparison(verdicts=verdicts)
