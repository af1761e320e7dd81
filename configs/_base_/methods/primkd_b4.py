# PrimKD (Hao et al., ACM Multimedia 2024): CMX-B4, taught by a model that reads colour alone.
_base_ = "./cmx_b4.py"
model = dict(type="DistilledEncoderDecoder", hints=[(n, n) for n in (64, 128, 320, 512)])
