import io

import pytest


@pytest.fixture
def make_pdf():
    def make(*pages, password=None):
        from pypdf import PdfWriter
        from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

        def entries(**given):
            named = {key: NameObject(v) if isinstance(v, str) else v for key, v in given.items()}
            return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

        writer, file = PdfWriter(), io.BytesIO()
        for text in pages:
            page, stream = writer.add_blank_page(300, 300), DecodedStreamObject()
            font = entries(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
            page[NameObject("/Resources")] = entries(Font=entries(F=font))
            stream.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
            page.replace_contents(stream)
        if password is not None:
            writer.encrypt(password, "owner", algorithm="AES-128")
        writer.write(file)
        return file.getvalue()

    return make
