"""Synthetic posts: sentence templates for each subject, filled with its nouns."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray


class Subject(NamedTuple):
    """A topic of posts. Each `{}` in `templates` takes one of the space-separated `nouns`."""

    name: str
    nouns: str
    templates: tuple[str, ...]


SUBJECTS = (
    Subject(
        "garden",
        "tomatoes roses seedlings tulips beans herbs dahlias sunflowers",
        (
            "Planted {} and {} in the garden.",
            "Slugs found the {} in my garden again.",
            "Compost did wonders for the {} and the soil.",
            "Watering the {} before frost hits the greenhouse.",
            "The {} in the garden need weeding and richer soil.",
        ),
    ),
    Subject(
        "football",
        "striker goalkeeper referee captain defender winger coach midfielder",
        (
            "What a goal by the {} in the football match!",
            "The {} and the {} won us the match.",
            "Penalty! The {} cost us the league.",
            "Our football team needs a {} before the cup final.",
            "The whole stadium cheered the {} after that goal.",
        ),
    ),
    Subject(
        "baking",
        "sourdough scones croissants brownies pastry muffins bagels cake",
        (
            "Baking {} and {} from an old recipe.",
            "More butter and less sugar in the {} recipe.",
            "The oven burnt my {} again.",
            "Out of flour halfway through baking {}.",
            "Let the dough rise before the {} go in the oven.",
        ),
    ),
    Subject(
        "music",
        "guitar drums piano bass violin trumpet saxophone choir",
        (
            "The band played {} and {} at the concert.",
            "That {} solo is the best music on the album.",
            "Rehearsing a song on {} with the band.",
            "Concert tickets are out: live music with {}.",
            "Wrote a melody for {}, but the song has no chorus.",
        ),
    ),
    Subject(
        "stars",
        "Saturn Jupiter Mars Venus Orion Andromeda Sirius Neptune",
        (
            "Saw {} and {} through the telescope.",
            "Clear sky, so {} shone among the stars.",
            "A comet passes {} after the eclipse.",
            "The moon outshone {} and half the stars in the sky.",
            "The observatory turned its telescope on {}.",
        ),
    ),
    Subject(
        "council",
        "parking housing libraries buses schools roads rents taxes",
        (
            "The council will vote on {} and {}.",
            "The mayor cut the budget for {} again.",
            "Sign the petition on {} before the council meeting.",
            "My vote in the election depends on {}.",
            "Residents asked the mayor and council about {}.",
        ),
    ),
    Subject(
        "cycling",
        "brakes tyres pedals gears saddle chain helmet spokes",
        ("New {} and {} for the bike.", "A long ride uphill wore out my {}.", "Cycling club says check your bike {}."),
    ),
    Subject(
        "film",
        "thriller comedy western documentary sequel drama musical cartoon",
        ("Watched a {} and a {} at the cinema.", "The actor carries this {} film.", "A fine director, a dull {} film."),
    ),
    Subject(
        "pets",
        "puppy kitten terrier rabbit spaniel hamster parrot collie",
        ("Took the {} and the {} to the vet.", "Adopted a {} from the pet shelter.", "Our pet {} chewed the leash."),
    ),
    Subject(
        "travel",
        "Lisbon Kyoto Oslo Cairo Lima Hanoi Naples Quebec",
        ("Booked a flight to {} via {}.", "The hotel in {} made the trip.", "Luggage lost on the flight to {}."),
    ),
)


def generate_posts(interests: FloatArray, post_count: int, rng: np.random.Generator) -> str:
    """Return the concatenation of `post_count` posts, on subjects drawn with the probabilities `interests`."""
    posts = []
    for topic in rng.choice(len(interests), post_count, p=interests):
        subject = SUBJECTS[topic]
        nouns = rng.choice(subject.nouns.split(), 2, replace=False)
        template = subject.templates[rng.integers(len(subject.templates))]
        posts.append(template.format(*nouns))
    return " ".join(posts)
