"""JavaScript and TypeScript."""

import re

from ...rules import DOUBTFUL, SURE
from .base import LanguageProfile, Loader, RegexEngine, costly, words

_ONCE = "Do it once, and keep the result in a constant outside the loop or the handler."
_IN_MEMORY = words("filter find some slice sort toSorted reduce")
_MODEL = r"((^|\.)[A-Z]\w+|[rR]epo(sitory)?(\(\))?)"
_FS = r"(graceful-)?fs(-extra)?"

JAVASCRIPT = LanguageProfile(
    loaders=(
        Loader(
            words("findMany"),
            re.compile(r"\.\w+\.findMany\(\)$"),
            {
                "count": "Call `count()` with the same `where`.",
                "test": "Call `findFirst()` with the same `where`.",
                "first": "Call `findFirst()` with the same `where`.",
                "filter": "Put the condition in `where`.",
                "find": "Call `findFirst()` with the condition in `where`.",
                "page": "Ask for them with `skip` and `take`.",
                "top": "Ask for them with `orderBy` and `take`.",
                "total": "Call `aggregate()` with `_sum`.",
            },
            _IN_MEMORY,
        ),
        Loader(
            words("findAll find toArray lean exec"),
            re.compile(rf"({_MODEL}|(^|\.)R|\.collection\(\))\.find(All)?\(\)(\.(sort|toArray|lean|exec)\(\))*$"),
            {
                "count": "Call `count()`, or `countDocuments()` in MongoDB, with the same conditions.",
                "test": "Call `findOne()` with the same conditions.",
                "first": "Call `findOne()` with the same conditions.",
                "filter": "Put the condition in the query.",
                "find": "Call `findOne()` with the condition.",
                "page": "Give the query an offset and a limit.",
                "top": "Give the query an order and a limit.",
                "total": "Let the database add them up, with `sum()` or `aggregate()`.",
            },
            _IN_MEMORY,
            is_awaited=True,
        ),
        Loader(
            words("split"),
            re.compile(r"\breadFile(Sync)?\(\)(\.(toString|trim)\(\))*\.split$"),
            dict.fromkeys(
                ("count", "test", "first", "filter", "find", "page"),
                "Read the lines from `readline.createInterface({ input: fs.createReadStream(path) })`.",
            ),
            _IN_MEMORY,
            is_file=True,
        ),
    ),
    loads=re.compile(r"\.(findMany|findAll|getMany)$|\breadFile(Sync)?$|^([A-Z][a-z]\w+|R)\.find$"),
    searches=words("includes indexOf find findIndex findLast some filter"),
    search_fix="Make a `Set`, or a `Map` by key, before the loop, and call `has` or `get`.",
    sorts=words("sort toSorted"),
    lists=re.compile(r"\.(map|filter|flatMap|split|findMany|findAll)$|^(Array\.from|Object\.(keys|values))$"),
    joins=re.compile(r"\.concat$"),
    copy_fix="Add to it in place, with `push(...)` or by assigning the key.",
    maps=re.compile(r"^(\{\}|Map\(\)|Object\.create\(\))$"),
    cache_fix="Give it a limit, with `new LRUCache({ max })` from lru-cache, or `delete` old entries.",
    browser_globals=("window", "document", "localStorage"),
    engine=RegexEngine(costly("", "RegExp")),
    blocking=(
        costly(
            "child_process",
            "execSync execFileSync spawnSync",
            "Await `util.promisify(execFile)(...)`.",
            in_handler=SURE,
            # Build and release scripts are async too, and hold up nobody.
            elsewhere=DOUBTFUL,
        ),
        costly(
            "crypto|zlib|bcrypt(js)?",
            "pbkdf2Sync scryptSync generateKeyPairSync hashSync compareSync gzipSync gunzipSync deflateSync "
            "inflateSync brotliCompressSync",
            "Await the same function without `Sync`, through `util.promisify` if it takes a callback.",
            in_handler=SURE,
        ),
        costly(
            _FS,
            "readFileSync writeFileSync appendFileSync copyFileSync cpSync readdirSync rmSync",
            "Await the same function, without `Sync`, from `fs/promises`.",
            elsewhere=DOUBTFUL,
        ),
    ),
    has_one_thread=True,
    fetches=re.compile(r"^((window|globalThis|undici)\.|node-)?fetch$|^(axios(\.create\(\))?|got|ky)\.get$"),
    pooled_reads=re.compile(
        r"(^|\.)(prisma|db|client)\.\w+\.(find(Many|First|Unique)|count|aggregate|groupBy)$"
        r"|^[A-Z]\w+\.(findOne|findAll|findByPk|findById|find|count|countDocuments)$"
    ),
    together="`Promise.all([...])`",
    setups=(
        costly(
            "Intl",
            "DateTimeFormat NumberFormat Collator RelativeTimeFormat",
            _ONCE,
            "builds the same formatter",
            in_handler=0,
        ),
        costly(r"@prisma\.client|pg|mongodb|", "PrismaClient Pool MongoClient", _ONCE, "makes a new connection pool"),
        costly(r"@aws-sdk\..*", "S3Client DynamoDBClient SESClient SQSClient SNSClient", _ONCE, "builds a new client"),
        costly("JSON|(js-)?yaml", "parse load", _ONCE, "parses the same file", parses=True),
        costly("(?i:handlebars)|ejs|pug", "compile", _ONCE, "compiles the same template", parses=True),
    ),
)
