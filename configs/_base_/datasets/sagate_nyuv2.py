# SA-Gate's NYUDepthv2 folder. It is CMX's, but for palette labels and two paths on each line of a
# split, and those need no setting.
_base_ = "./cmx_nyuv2.py"
