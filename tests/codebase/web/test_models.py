"""The table of data models has each library's models, with their columns and relations."""

import pytest

from hybridflow.codebase.web.models import Models

SCHEMA = """
-- create table old (a int);
CREATE TABLE IF NOT EXISTS "author" (id serial PRIMARY KEY, name numeric(4, 2) DEFAULT ',');
create table public.book (id int, author_id int, FOREIGN KEY (author_id) REFERENCES author (id));
"""
TABLES = {"author": "id name", "book": "author_id id author_id:author"}
BOTH_WAYS = {"Author": "name books:Book[]", "Book": "title author:Author"}

LIBRARIES = {
    "Sequelize": (
        {
            "author.js": """
                const { Model } = require("sequelize");
                module.exports = (sequelize, types) => {
                  class Author extends Model {
                    static associate(models) { this.hasMany(models.Book, { as: "books" }); }
                  }
                  Author.init({ name: types.STRING }, { sequelize });
                  return Author;
                };
            """,
            "book.js": """
                module.exports = (sequelize, types) => {
                  const Book = sequelize.define("Book", { title: types.STRING });
                  Book.associate = (models) => Book.belongsTo(models.Author, { as: "author" });
                  Sentry.init({ dsn: "" });
                  return Book;
                };
            """,
        },
        BOTH_WAYS,
    ),
    "TypeORM": (
        {
            "a.ts": """
                import { Column, Entity, ManyToOne, OneToMany } from "typeorm";
                import { IsString } from "class-validator";
                @Entity() class Author { @Column() name: string; @OneToMany(() => Book, (b) => b.author) books: Book[]; }
                @Entity() class Book { @Column() title: string; @ManyToOne("Author") author: Author; shown = true; }
                class Input { @IsString() name: string; }
            """
        },
        BOTH_WAYS,
    ),
    "Drizzle": (
        {
            "a.ts": """
                import { relations } from "drizzle-orm";
                import { sqliteTable, text } from "drizzle-orm/sqlite-core";
                export const authors = sqliteTable("author", { name: text().notNull() });
                export const books = sqliteTable("book", (t) => ({ title: t.text() }));
                relations(authors, ({ many }) => ({ books: many(books) }));
                relations(books, ({ one }) => ({ author: one(authors, { fields: [books.authorId] }) }));
            """
        },
        {"authors": "name books:books[]", "books": "title author:authors"},
    ),
    "Mongoose": (
        {
            "a.ts": """
                import { Schema, model } from "mongoose";
                const fields = new Schema({ name: String, books: [{ type: Schema.Types.ObjectId, ref: "Book" }] });
                export default model("Author", fields);
            """,
            "b.ts": """
                import { Prop, Schema } from "@nestjs/mongoose";
                @Schema() export class Book { @Prop() title: string; @Prop({ ref: "Author" }) author: Author; }
            """,
        },
        {"Author": "books name books:Book[]", "Book": "author title author:Author"},
    ),
    "Knex": (
        {
            "package.json": '{"dependencies": {"knex": "3"}}',
            "a.js": "",
            "migrations/001_start.js": """
                exports.up = (knex) => knex.schema
                  .createTable("author", (t) => { t.increments("id"); t.string("name").notNullable(); t.index("name"); })
                  .createTable("book", (t) => { t.increments("id"); });
            """,
            "migrations/002_link.js": """
                exports.up = (knex) => knex.schema.alterTable("book", (t) => {
                  t.integer("author_id").references("id").inTable("author");
                });
            """,
        },
        TABLES,
    ),
    "Prisma": (
        {
            "a.js": "",
            "a.prisma": "model Author {\n name String\n books Book[]\n}\nmodel Book {\n title String\n author Author\n}",
        },
        BOTH_WAYS,
    ),
    "GORM": (
        {
            "a.go": """
                package a
                import "gorm.io/gorm"
                type Author struct { gorm.Model; Name string; Books []*Book }
                type Book struct { Title string `gorm:"size:9"`; Author *Author; Shown bool `gorm:"-"` }
                type Input struct { Name string `json:"name"` }
            """
        },
        {"Author": "Name Books:Book[]", "Book": "Title Author:Author"},
    ),
    "sqlx": (
        {"a.go": 'package a\ntype Author struct { Name string `db:"name"` }\ntype Book struct { By Author `db:"by"` }'},
        {"Author": "Name", "Book": "By:Author"},
    ),
    "squirrel": (
        {
            "go.mod": "module a\nrequire github.com/Masterminds/squirrel v1.5.4\n",
            "a.go": "package a",
            "schema.sql": SCHEMA,
        },
        TABLES,
    ),
    "asyncpg": ({"requirements.txt": "asyncpg\n", "a.py": "", "schema.sql": SCHEMA}, TABLES),
    "Doctrine": (
        {
            "Author.php": r"""
                <?php use Doctrine\ORM\Mapping as ORM;
                #[ORM\Entity] class Author {
                    #[ORM\Id, ORM\Column] private string $name;
                    #[ORM\OneToMany(targetEntity: Book::class, mappedBy: 'author')] private Collection $books;
                }
            """,
            "Book.php": r"""
                <?php class Book {
                    /** @ORM\Column(type="string") */
                    private $title;
                    /** @ORM\ManyToOne(targetEntity="App\Author", inversedBy="books") */
                    private $author;
                }
            """,
        },
        BOTH_WAYS,
    ),
}


def table(make_repo, files):
    codebase = make_repo(files, git=False).codebase()
    return Models(codebase, codebase.paths("source")).all


def spelled(model):
    assert all(target.path for target in model.targets.values())
    relations = (f"{name}:{model.targets[name].name}{'[]' * one.is_many}" for name, one in model.relations.items())
    return " ".join([*sorted(model.columns), *relations])


@pytest.mark.parametrize("library", LIBRARIES)
def test_models_have_their_columns_and_relations(make_repo, library):
    files, expected = LIBRARIES[library]
    models = table(make_repo, files)
    assert {model.name: spelled(model) for model in models} == expected
    assert {model.orm.name for model in models} == {library}


def test_a_schema_is_not_taken_for_a_driver_that_the_repository_lacks(make_repo):
    assert table(make_repo, {"a.py": "", "schema.sql": SCHEMA}) == []
