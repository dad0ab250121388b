"""Flags that several of the detector's commands have."""

from typer import Argument, Option

from coterie.cli.flags import flag

MODEL = Argument(metavar="MODEL", help="A file from coterie learn.")
DATA = Argument(
    metavar="DATA",
    help="A file or folder of boxes: COCO, Pascal VOC, YOLO, LabelMe, dlib imglab, PASCAL text, "
    "CSV, TUD .idl or ETHZ.",
)
SPLIT = flag("SET", "The set to read, such as val; several, as in train,val; or all.")
IMAGES = flag("FOLDER", "The folder of the photos, if not where the annotations say.")
KIND = flag("K", "The annotations to read if a folder has several kinds, such as voc or yolo.")
UNLABELLED = flag("HOW", "background or skip, for photos without an annotation file.")
CLASS_COLUMN = flag("COLUMN", "The column of a table that holds the classes, or none.")
COLUMNS = flag("A,B,...", "A table's headings in order, if it has none or others.")
SKIP_BAD = Option("--skip-bad", help="Leave out unreadable images and those with bad annotations.")
MIN_SIZE = flag("PIXELS", "Seek objects down to this size, the root of a box's area.")
NETWORK = flag("NAME", "A DINOv2 model's name on Hugging Face, or its folder.")
DEVICE = flag("D", "Run the DINOv2 network here, such as cuda.")
ROTATIONS = Option("--rotations", help="Also seek objects turned in the plane, by any angle.")
MAX_ANGLE = flag("DEGREES", "Seek objects turned this far either way, and no further.")
SCHEDULER = flag("ADDRESS", "Run on the workers of this Dask scheduler.")
