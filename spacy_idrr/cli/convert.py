from pathlib import Path

import typer

from .app import app


@app.command()
def convert(
    source: Path = typer.Argument(..., help="The corpus: a file or a folder."),
    out_dir: Path = typer.Argument(..., help="The folder for the .spacy files, one a split."),
    format: str | None = typer.Option(
        None,
        metavar="NAME",
        help="gum, pdtb2-pipe, pdtb2-csv, pdtb3, conll, disrpt, discogem or table. Detected if not given.",
    ),
    lang: str | None = typer.Option(
        None, metavar="CODE", help="spaCy's code for the language, such as en or zh. Detected if not given."
    ),
    encoding: str | None = typer.Option(
        None, metavar="NAME", help="The encoding of a table, such as cp1250. Detected if not given."
    ),
    split: str | None = typer.Option(
        None,
        metavar="NAME",
        help="ji, lin, patterson-kehler, fold-1 to fold-12, random (80/10/10 by document) or none. "
        "The corpus's own if not given.",
    ),
    seed: int = typer.Option(0, help="The seed of --split random."),
    labels: str | None = typer.Option(
        None,
        metavar="NAME",
        help="Keep only one task's relations and labels: 4-way, pdtb2, pdtb3, conll or cdtb.",
    ),
    default_kind: str | None = typer.Option(
        None, metavar="KIND", help="The kind, such as Implicit, of relations whose corpus tells none."
    ),
    commercial: bool = typer.Option(False, "--commercial", help="Leave out GUM's non-commercial genres."),
    keep_spaces: bool = typer.Option(False, "--keep-spaces", help="Keep the spaces between Chinese words."),
    verbose: bool = typer.Option(False, "--verbose", "-V", help="List every mended or skipped row."),
) -> None:
    """Turn a corpus, or a table of your own labelled pairs, into .spacy files for training."""
    from ..corpora.corpus import read_corpus, write_corpus
    from ..corpora.summary import describe_counts, describe_report

    corpus = read_corpus(
        source,
        format=format,
        lang=lang,
        encoding=encoding,
        split=split,
        seed=seed,
        labels=labels,
        default_kind=default_kind,
        commercial=commercial,
        keep_spaces=keep_spaces,
    )
    written = write_corpus(corpus, out_dir)
    typer.echo(f"Read {source} (format {corpus.format}, language {corpus.lang})")
    typer.echo(describe_counts(corpus))
    if report := describe_report(corpus.report, verbose):
        typer.echo(f"{report}\n")
    typer.secho(f"Wrote {', '.join(map(str, written))}", fg="green")
    if "all" in corpus.splits and split is None:
        typer.echo("The corpus has no split of its own. To train on it, choose one with --split.")
    if others := sorted(path.name for path in out_dir.glob("*.spacy") if path not in written):
        typer.secho(f"Warning: {out_dir} also holds {', '.join(others)} from before.", err=True, fg="yellow")
