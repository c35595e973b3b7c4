"""An ONNX file with the inputs and output of LaMa's, which paints the hole dark grey."""

import onnx


def lama_file(folder, scale=255):
    text = f"""
    <ir_version: 8, opset_import: ["" : 17]>
    lama (float[1, 3, 512, 512] image, float[1, 1, 512, 512] mask) => (float[1, 3, 512, 512] output)
    <float grey = {{0.25}}, float scale = {{{scale}}}>
    {{
        hole = Cast <to = 9> (mask)
        filled = Where(hole, grey, image)
        output = Mul(filled, scale)
    }}"""
    onnx.save(onnx.parser.parse_model(text), folder / "lama.onnx")
    return folder / "lama.onnx"
