"""gelog explain"""

from argparse import Namespace
from pathlib import Path

from gelog.model.applying import kb_of
from gelog.model.explaining import explain, names_row
from gelog.runs.folder import Folder


def command(args: Namespace) -> None:
    folder = Folder.open(Path(args.run))
    model = folder.unedited_model()
    data = args.data or (folder.training_data() if names_row(model, args.example) else None)
    print(explain(model, args.example, data, kb_of(folder.path, model, args.bk), args.process))
