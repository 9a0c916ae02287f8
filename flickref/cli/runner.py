"""The `flickref` command: finds the commands, runs one, and turns whatever stops it into a plain last line."""

import argparse
import importlib
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from flickref import libraries
from flickref.cli import commands, terminal
from referee.model.refusal import Refusal

FAULT, REFUSED, INTERRUPTED = 1, 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser(wanted: str = "") -> argparse.ArgumentParser:
    """The parser for every command; or only for the `wanted` one, if that exists, which starts sooner."""
    parser = _Parser(
        prog="flickref",
        description="A camera referee for crokinole and carrom.",
        epilog="New here? Try `flickref demo`, then `flickref watch` with a camera pointed at the board.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    modules = {found.name.rstrip("_"): found.name for found in pkgutil.iter_modules(commands.__path__)}
    for name in [wanted] if wanted in modules else modules:
        module = importlib.import_module(f"{commands.__name__}.{modules[name]}")
        about = module.__doc__ or ""
        command = choices.add_parser(name, help=about.partition("\n")[0], description=about)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return the exit status."""
    terminal.prepare()
    libraries.configure_libraries()
    libraries.reuse_memory()
    try:
        _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        terminal.say("Stopped.")
        return INTERRUPTED
    except BrokenPipeError:  # as in `flickref export 7 | head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Refusal as refusal:
        return _end(REFUSED, str(refusal))
    except OSError as error:
        what = f"{error.filename}: " if error.filename else ""
        return _end(REFUSED, f"{what}{error.strerror or error}. Check the path, its permissions and the free space.")
    except Exception as error:
        logging.getLogger(__name__).exception("The command failed")
        if os.environ.get("FLICKREF_DEBUG"):
            raise
        return _end(FAULT, f"flickref has a fault ({error!r}). Please report it; FLICKREF_DEBUG=1 shows the details.")
    return 0


def _run(arguments: Sequence[str]) -> None:
    parser = build_parser(*arguments[:1])
    args = parser.parse_args(arguments)
    if args.version:
        from importlib.metadata import version

        print("flickref", version("flickref"))
    elif args.command:
        args.run(args)
    else:
        parser.print_help()


def _end(status: int, message: str) -> int:
    terminal.say(" ".join(message.splitlines()))  # scripts read only the last line
    return status
