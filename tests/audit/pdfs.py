"""Invented PDFs."""


def pdf(*pages, shapes=0, locked=False):
    """A PDF with these pages of text, each with `shapes` small boxes.

    A page that is None holds only a picture. No password opens a `locked` PDF.
    """
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    kids = []
    for page in pages:
        if page is None:
            content = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
        else:
            lines = (line.replace("(", r"\(").replace(")", r"\)") for line in page.splitlines())
            content = (
                f"BT /F 9 Tf 12 TL 40 780 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET"
            )
        content += " 9 9 2 2 re f" * shapes
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Kids[{' '.join(kids)}]/Count {len(kids)}>>"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O({'o' * 32})/U({'u' * 32})>>" * locked
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{lock}>>\n"
    trailer += f"startxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode("latin-1")
