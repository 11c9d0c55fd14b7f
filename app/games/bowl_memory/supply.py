"""Where the objects on the table come from: the catalogue, a pack or the players."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from app.content.packs import Catalogue, Objects, PackObject, identity
from app.engine import Conflict, Context, Stream, Thing, fold
from app.games.bowl_memory.options import BowlMemoryOptions
from app.games.bowl_memory.state import Item


def object_picture(key: str, trait_keys: Iterable[str]) -> str:
    """Return the address of a built-in object's picture."""
    return f"/v1/pictures/objects/{'_'.join((key, *trait_keys))}.svg"


def labelled(objects: Iterable[PackObject], labels: Stream) -> tuple[Item, ...]:
    """Give each object a random id, so that no gap in the ids tells which object is missing."""
    return tuple(
        Item(labels.label(), Thing(each.name, tuple(each.traits), tuple(each.aliases)), each.image) for each in objects
    )


def draw(count: int, table: Sequence[Item], ctx: Context[BowlMemoryOptions], purpose: str) -> tuple[Item, ...]:
    """Draw objects that differ from each other and from those on the table."""
    stream, source = ctx.random("objects", purpose), ctx.options.source
    if source.id is None:
        drawn = list(islice(_from_catalogue(ctx.content(source, Catalogue), table, stream), count))
    else:
        drawn = stream.sample(ctx.content(source, Objects).objects, count)
    if len(drawn) < count:
        raise Conflict(
            "not_enough_objects",
            "The table needs {needed} objects, and there are {found}. Use a larger pack or fewer players.",
            reason="not_enough_objects",
            needed=count,
            found=len(drawn),
        )
    return labelled(drawn, ctx.random("labels", purpose))


def _from_catalogue(catalogue: Catalogue, table: Sequence[Item], stream: Stream) -> Iterator[PackObject]:
    """Yield objects with different names while they last, and then the same names with other traits."""
    taken = {identity(item.thing.name, item.thing.traits) for item in table}
    names = {name for name, _ in taken}
    kinds = sorted(stream.shuffled(catalogue.objects), key=lambda kind: fold(kind.name) in names)
    while kinds:
        for kind in list(kinds):
            looks = list(product(*kind.choices))
            start = stream.below(len(looks))
            for look in looks[start:] + looks[:start]:
                traits = [trait.text for trait in look]
                if identity(kind.name, traits) not in taken:
                    taken.add(identity(kind.name, traits))
                    image = object_picture(kind.key, (trait.key for trait in look))
                    yield PackObject.model_construct(name=kind.name, traits=traits, aliases=[], image=image)
                    break
            else:
                kinds.remove(kind)
