"""One small data set, saved as each labelling tool would save it."""

import json
from pathlib import Path

from PIL import Image

SIZE = 200, 100
NAMES = ["007", "Zoë", "no"]
TRUTH = {
    "a_1": [("Zoë", 10, 20, 110, 70), ("007", 0, 6, 30, 40)],
    "b": [],
    "c.d": [("no", 150, 50, 200, 100)],
}


def save(folder, texts, saved=str):
    """Names that end as images' do become images."""
    for name, text in texts.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() in (".jpg", ".png"):
            Image.new("L", SIZE).save(path)
        else:
            path.write_bytes(text if isinstance(text, bytes) else saved(text).encode())


def photos(folder="", stems=TRUTH):
    return {f"{folder}{stem}.jpg": "" for stem in stems}


def each(pattern, write, stems=TRUTH):
    return {pattern.format(stem): write(stem) for stem in stems}


def contents(dataset):
    return {
        Path(entry.place).stem: [
            (name, *box.round(2).tolist())
            for name, box, ignored in zip(entry.classes, entry.boxes, entry.ignored, strict=True)
            if not ignored
        ]
        for entry in dataset.entries
        if Path(entry.place).is_file()
    }


def coco(prefix="", stems=TRUTH):
    images = [{"id": k, "file_name": f"{prefix}{stem}.jpg"} for k, stem in enumerate(stems)]
    annotations = [
        {"image_id": k, "category_id": NAMES.index(name), "bbox": [x, y, u - x, v - y]}
        for k, stem in enumerate(stems)
        for name, x, y, u, v in TRUTH[stem]
    ]
    categories = [{"id": k, "name": name} for k, name in enumerate(NAMES)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    return json.dumps(document, indent=1, ensure_ascii=False)


def voc(stem, filename=None, more=""):
    objects = "".join(
        f"<object><name>{name}</name>{more}\n<part><bndbox><xmin>9</xmin></bndbox></part><bndbox>"
        f"<xmin>{x + 1}</xmin><ymin>{y + 1}</ymin><xmax>{u}</xmax><ymax>{v}</ymax></bndbox>"
        "</object>"
        for name, x, y, u, v in TRUTH[stem]
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<annotation><filename>{filename or stem + ".jpg"}'
        f"</filename><path>C:\\old\\{stem}.jpg</path>\n<size><width>200</width><height>100</height>"
        f"</size>\n{objects}</annotation>\n"
    )


def yolo(stem):
    return "".join(
        f"{NAMES.index(name)} {(x + u) / 400} {(y + v) / 200} {(u - x) / 200} {(v - y) / 100}\n"
        for name, x, y, u, v in TRUTH[stem]
    )


def yolo_polygons(stem):
    return "".join(
        f"{NAMES.index(name)} {u / 200} {y / 100} {x / 200} {v / 100} {x / 200} {y / 100}\n"
        for name, x, y, u, v in TRUTH[stem]
    )


def labelme(stem, **more):
    shapes = [
        {"label": name, "points": [[u, y], [x, v]], "shape_type": "rectangle", **more}
        for name, x, y, u, v in TRUTH[stem]
    ]
    return json.dumps({"shapes": shapes, "imagePath": f"..\\old\\{stem}.jpg"}, indent=1)


def imglab(stems=TRUTH, more=""):
    images = "".join(
        f"<image file='{stem}.jpg'>"
        + "".join(
            f"<box top='{y}' left='{x}' width='{u - x}' height='{v - y}' {more}>"
            f"<label>{name}</label></box>\n"
            for name, x, y, u, v in TRUTH[stem]
        )
        + "</image>"
        for stem in stems
    )
    return f"<dataset><images>{images}</images></dataset>"


def pascal(stem, origin=1):
    return (
        f'# PASCAL Annotation Version 1.00\nImage filename : "Set/pos/{stem}.jpg"\n'
        f"Image size (X x Y x C) : 200 x 100 x 3\nObjects with ground truth : {len(TRUTH[stem])}\n"
        f"# Top left pixel co-ordinates : ({origin}, {origin})\n"
    ) + "".join(
        f'Bounding box for object 1 "{name}" (Xmin, Ymin) - (Xmax, Ymax) : '
        f"({x + origin}, {y + origin}) - ({u + origin - 1}, {v + origin - 1})\n"
        for name, x, y, u, v in TRUTH[stem]
    )


def table(header, row, blank):
    lines = [header] if header else []
    for stem, found in TRUTH.items():
        for n, x, y, u, v in found:
            sizes = {"w": u - x, "h": v - y, "cx": (x + u) / 2, "cy": (y + v) / 2}
            lines.append(row.format(f=stem, n=n, x=x, y=y, u=u, v=v, **sizes))
        lines += [] if found else [blank.format(f=stem)]
    return "\n".join(lines) + "\n"


_BOXED, _LIST = ["a_1", "c.d"], "\n".join(NAMES)
_NAMES = f"names: [{', '.join(NAMES)}]\n"
_ULTRALYTICS = photos("images/train/") | each("labels/train/{}.txt", yolo, _BOXED)


def _csv(*layout):
    return photos("images/") | {"x.csv": table(*layout)}, "x.csv"


LAYOUTS = {
    "coco": (photos("in/") | {"x.json": coco("in\\")}, "x.json"),
    "coco 2017": (
        photos("all2017/") | photos("other/") | {"annotations/instances_all2017.json": coco()},
        "annotations/instances_all2017.json",
    ),
    "voc": (photos("JPEGImages/") | each("Annotations/{}.xml", voc), "Annotations", "JPEGImages"),
    "voc stale": (photos() | each("{}.xml", lambda stem: voc(stem, "b.jpg")),),
    "voc renamed": (photos("images/") | each("xml/old {}.xml", voc), "xml"),
    "ultralytics": (
        _ULTRALYTICS
        | {
            "data.yaml": "path: /gone\ntrain: images/train\ntest:\n"
            "names:\n  2: no\n  0: 007\n  1: Zoë"
        },
        *("data.yaml", "images/train", "labels/train"),
    ),
    "yolo list": (
        _ULTRALYTICS
        | {
            "set.yml": f"train: [t.txt]\n{_NAMES}",
            "t.txt": "\n".join(photos("data/images/train/")),
        },
        "set.yml",
    ),
    "roboflow": (
        photos("train/images/")
        | each("train/labels/{}.txt", yolo_polygons)
        | {"data.yaml": f"train: ../train/images\nval: ../valid/images\nnc: 3\n{_NAMES}"},
        *("data.yaml", "train"),
    ),
    "labelimg": (photos() | each("{}.txt", yolo, _BOXED) | {"classes.txt": _LIST}, "classes.txt"),
    "label studio": (photos("images/") | each("labels/{}.txt", yolo) | {"classes.txt": _LIST},),
    "cvat": (photos("obj_data/") | each("obj_data/{}.txt", yolo) | {"obj.names": _LIST},),
    "labelme": (photos() | each("{}.json", labelme) | {"notes.json": "{}"},),
    "imglab": (photos() | {"x.xml": imglab()}, "x.xml"),
    "penn-fudan": (photos("PNGImages/") | each("Annotation/{}.txt", pascal), "Annotation"),
    "inria": (photos("pos/") | each("annotations/{}.txt", lambda stem: pascal(stem, 0)),),
    "tensorflow": _csv(
        "filename,width,height,class,xmin,ymin,xmax,ymax",
        "{f}.jpg,200,100,{n},{x},{y},{u},{v}",
        "{f}.jpg,200,100",
    ),
    "makesense": _csv(
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height",
        "{n},{x},{y},{w},{h},{f}.JPG,200,100",
        ",,,,,{f}.jpg",
    ),
    "spreadsheet": _csv(
        "My boxes\nImage; Remark; Label; X (px); Y (px); Width; Height",
        "{f}; a, b; {n}; {x},0; {y}; {w}; {h}",
        "{f}",
    ),
    "centres": _csv(
        "file\tclass\tx_center\ty_center\tw\th", "{f}.jpg\t{n}\t{cx}\t{cy}\t{w}\t{h}", "{f}.jpg"
    ),
    "corners and sizes": _csv(
        "file,class,x1,y1,x2,y2,width,height", "{f}.jpg,{n},{x},{y},{u},{v},{w},{h}", "{f}.jpg"
    ),
}
"""The files of each, and the paths besides its folder that stand for it."""
