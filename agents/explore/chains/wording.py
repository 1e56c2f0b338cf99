"""The words in which people ask how something works, where they differ from the code's."""

from ....codebase.files import words
from ....codebase.web.hops.vocabulary import EffectKind

# These tell a story, and say nothing of what it is about.
NARRATION = frozenset(
    words.stems(
        """
        trace follow flow journey become turn end later first second mostly unsure part come came decide including
        show sitting leave out hit work tell win understand whether stop take reach point finally eventually happen
        figure exactly behind scene hand side down back away along get got says said say known right wrong
        never anywhere touch particular
        """
    )
)
# These may be what it is about, but are as likely in a story about anything else.
EVERYDAY = frozenset(
    words.stems(
        """
        click tap press open close type enter pick select choose submit drag button browser tab window screen phone
        laptop device machine web app site website server backend frontend client user person instance system service
        handler function method class module file folder disk data value result entry row record item request response
        call send run start begin finish fire kick trigger read load fetch check set keep hold pass move appear display
        big large small long short old new fresh live raw real local default different given specific last next
        time day hour minute today step path way logic process reload version
        """
    )
)
PAST = {"written": "write", "wrote": "write", "sent": "send", "built": "build", "chosen": "choose", "kept": "keep"}
# Each line has words that a story and the code may use for the same step.
KIN = tuple(
    words.stems(line)
    for line in """
    timer schedule scheduler cron tick ticker periodic recurring nightly
    save store persist write insert
    add create submit
    edit update
    background worker job
    drop paste upload
    sync synchronize synchronizer
    convert conversion converter transcode
    compute calculate
    verify validate
    clean cleanup purge prune
    """.strip().split("\n")
)
# A unit with an effect answers to these words, whatever its own are.
EFFECT_WORDS: dict[EffectKind, str] = {
    "database": "database db row table write save store",
    "http": "http post",
    "mail": "email mail smtp",
    "process": "run spawn",
    "file": "disk file write",
    "storage": "s3 bucket storage",
}
# A function with one of these in its name is off the ordinary way, unless the story has a word of the same line.
BYWAYS = tuple(
    frozenset(words.stems(line))
    for line in """
    delete remove destroy cancel undo revoke rollback reset clear cleanup unsubscribe
    test preview demo debug
    legacy deprecated migrate
    """.strip().split("\n")
)
# In a name, these say nothing of its subject.
PLAIN = frozenset(
    words.stems(
        "get set is has to from by for of on new with use handle init do controller service handler view command"
    )
)
