"""MkDocs hooks: lay the site out as the repository is, and let Typer describe the commands."""

import subprocess
import sys
from pathlib import Path

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
PUBLISHED = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.png"]
PUBLISHED += ["benchmarks/*/*.md", "benchmarks/*/*.png", "examples/*.*"]
COMMANDS = "<!-- commands -->"


def on_files(files, config):
    """Paths start at the root, so that one relative link works in a clone and on the site."""
    paths = [path.relative_to(ROOT) for pattern in PUBLISHED for path in sorted(ROOT.glob(pattern))]
    own = [File(p.as_posix(), str(ROOT), config.site_dir, config.use_directory_urls) for p in paths]
    return Files([*(file for file in files if file.src_dir != config.docs_dir), *own])


def on_page_markdown(markdown, **_):
    if COMMANDS not in markdown:
        return markdown
    typer = [sys.executable, "-m", "typer", "coterie.cli.app", "utils", "docs", "--name=coterie"]
    commands = subprocess.check_output(typer, text=True)
    return markdown.replace(COMMANDS, commands[commands.index("\n## ") :])
