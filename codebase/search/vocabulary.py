"""What search knows about the way developers write."""

# Words that carry no subject: English function words, and the verbs and nouns of asking for a change.
STOP_WORDS = frozenset(
    """
    a about above across after again against all already also always am an and another any anything are aren around
    as at be because been before being below between both but by can cannot could d did didn do does doesn doing don
    done during each either else etc even ever every everything everywhere few for from further had has have having
    he hello her here hey hi him his how however i if in instead into is isn it its itself just let lets ll m many
    may maybe me might more most much must my no nor not nothing of off ok on once one only onto or other others our
    ours out over own per please quite rather re really s same shall she should so some something still such t than
    thank thanks that the their them then there these they this those though through throughout to too under until
    up upon us ve very via was way we well were what whatever when whenever where whether which while who whole
    whose why will with within without won would yet you your

    ability able actually add added adding allow approach architecture best better bug build change code codebase
    currently ensure entire existing feasible feature fix follow following functionality get give go going handle
    handling help implement improve introduce investigate issue know like look make need new pattern possible
    problem project proper properly put refactor reorganise reorganize repo repository restructure rewrite see seems
    similar simple stuff support sure tell thing things think try use used uses using want wants work works
    """.split()
)

# Each line holds words that stand for one another in code.
SYNONYMS = tuple(
    tuple(line.strip().split(", "))
    for line in """
    auth, authentication, authorization, authorize, authorisation
    login, log in, sign in, signin
    logout, log out, sign out, signout
    signup, sign up, register, registration
    rate limit, throttle, ratelimit, token bucket
    config, configuration, settings
    db, database
    delete, remove, destroy
    email, mail
    password, passwd
    2fa, mfa, two factor, totp
    i18n, translation, locale, localization
    pagination, paginator
    cert, certificate
    doc, docs, documentation
    env, environment
    param, parameter
    admin, administrator
    stats, statistics
    img, image
    msg, message
    expiry, expire, expiration
    notify, notification
    colour, color
    favourite, favorite
    organisation, organization
    """.strip().split("\n")
)

# Patterns by which a task's first line asks for a kind of file that otherwise ranks low.
ROLE_REQUESTS = {
    "test": r"\b(add|writ|fix|updat|improv|extend|remov|find|where|which|missing|failing|broken)\w* (\w+ ){0,3}"
    r"(tests|specs|test(?= (for|of|that|case)\b|$))\b|\b(tests|specs) (for|of)\b|\b(flaky|test coverage)\b"
    r"|^test(s|ing)?(\(.*\))?:",
    "docs": r"\b(readme|docs|documentation|changelog|release notes)\b|^document\b",
    "config": r"\b(dockerfile|docker.compose|ci|makefile|dependencies|bump|github actions?|config(uration)? file)\b",
    "template": r"\btemplates?\b"
    r"(?! (tag|filter|engine|loader|literal|string|variable|context|syntax|backend|param|arg))",
    "style": r"\b(s?css|stylesheets?|styling)\b",
    "migration": r"\bmigrations? (for|that|which|to)\b|\b(a|the|new) (\w+ )?migration\b",
    "translation": r"\b(translations?|translate)\b",
}
# Words that only point that way.
ROLE_HINTS = {
    "test": "test tests testing spec coverage fixture",
    "docs": "doc guide manual typo",
    "config": "docker workflow dependency version lint yaml deploy",
    "template": "html button footer header form label ui layout screen page dialog modal link icon",
    "style": "style styles color colour font blue red green margin padding theme dark layout",
    "migration": "migration migrations schema column index",
    "translation": "locale i18n wording text",
}
