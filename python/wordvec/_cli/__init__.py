"""The `wordvec` command. Each module beside this one holds a group of its subcommands."""

import click

from wordvec import __version__
from wordvec._cli import bias, classify, convert, demo, evaluate, items, query, train
from wordvec._cli.program import Program


@click.group(
    "wordvec",
    cls=Program,
    commands=[
        train.train,
        query.similar,
        query.analogy,
        query.info,
        items.walk,
        items.recommend,
        items.find,
        items.embed,
        classify.score,
        classify.predict,
        convert.convert,
        evaluate.evaluate,
        evaluate.compare,
        bias.audit,
        bias.debias,
        demo.demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="wordvec")
def main() -> None:
    """Train, query, evaluate and audit word vectors. To see it work, run `wordvec demo`."""
