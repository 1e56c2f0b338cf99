"""The web frameworks and ORMs that no analysis knows, so that a report can say what it was blind to."""

from ..syntax.parsed import ParsedFiles
from .package_names import plain
from .pins import pins_in

# Requests arrive through these in a way that is not recognised.
WEB_FRAMEWORKS = {
    "Tornado": "tornado",
    "Pyramid": "pyramid",
    "Falcon": "falcon",
    "CherryPy": "cherrypy",
    "Flask-RESTful": "flask-restful",
    "Flask-RESTX": "flask-restx flask-restplus",
    "Graphene": "graphene graphene-django",
    "Strawberry": "strawberry-graphql",
    "Koa": "koa",
    "Hono": "hono",
    "hapi": "@hapi/hapi",
    "AdonisJS": "@adonisjs/core",
    "Remix": "@remix-run/node",
    "SvelteKit": "@sveltejs/kit",
    "tRPC": "@trpc/server",
    "Apollo Server": "@apollo/server apollo-server apollo-server-express",
    "Connect": "connectrpc.com/connect",
    "gRPC-Gateway": "github.com/grpc-ecosystem/grpc-gateway/v2",
    "gqlgen": "github.com/99designs/gqlgen",
    "Beego": "github.com/beego/beego/v2",
    "Symfony": "symfony/framework-bundle",
    "Slim": "slim/slim",
    "CodeIgniter": "codeigniter4/framework",
    "Yii": "yiisoft/yii2",
    "CakePHP": "cakephp/cakephp",
}
# The queries of these are not recognised.
ORMS = {
    "Peewee": "peewee",
    "Tortoise ORM": "tortoise-orm",
    "Drizzle": "drizzle-orm",
    "Kysely": "kysely",
    "MikroORM": "@mikro-orm/core",
    "ent": "entgo.io/ent",
    "XORM": "xorm.io/xorm",
    "Doctrine": "doctrine/orm",
}


def unknown_frameworks(codebase: ParsedFiles) -> list[str]:
    """Those that a manifest asks for."""
    asked = {plain(package.name) for package in pins_in(codebase).packages}
    return [name for name, own in (WEB_FRAMEWORKS | ORMS).items() if not asked.isdisjoint(map(plain, own.split()))]
