"""The judge, on its own."""

import asyncio

from app.api.auth import Service
from app.api.bodies import json_router
from app.content import builtin
from app.contract.games import CompareRequest, Comparison, Verdict

router = json_router("Judge")
_PAIRS_AT_A_TIME = 20


@router.post("/judge/compare")
async def compare_words(runtime: Service, body: CompareRequest) -> Comparison:
    """Would these words cancel each other as clues?"""
    judge = (await runtime.library.language(body.language)).judge
    explanations = builtin.phrases(body.language).topics["likeness"]
    verdicts = []
    for count, (a, b) in enumerate(body.pairs, start=1):
        found = judge.compare(a, b)
        verdicts.append(
            Verdict(same=found.same, sure=found.sure, reason=found.reason, explanation=explanations[found.reason])
        )
        if count % _PAIRS_AT_A_TIME == 0:
            await asyncio.sleep(0)  # let running games move
    return Comparison(verdicts=verdicts)
