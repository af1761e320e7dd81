# SPGNet's Tables 5 and 7: DEF without CCM.
_base_ = "../../spgnet_nyu.py"
model = dict(neck=dict(correct=None))
