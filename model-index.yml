# Written by `make zoo`.
Collections:
- Name: SPGNet
  README: docs/spgnet.md
  Paper: https://doi.org/10.3390/jimaging12080394
- Name: DDNet
  README: docs/ddnet.md
- Name: Guided
  README: docs/guided.md
- Name: Baselines
  README: docs/baselines.md
Models:
- Name: spgnet_nyu
  In Collection: SPGNet
  Config: configs/spgnet_nyu.py
  Metadata:
    Parameters: 94292792
    Multiply-adds: 97339586560
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 50.845
- Name: spgnet_sun
  In Collection: SPGNet
  Config: configs/spgnet_sun.py
  Metadata:
    Parameters: 94292405
    Multiply-adds: 97332213760
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 48.457
- Name: depth_only_nyu
  In Collection: SPGNet
  Config: configs/controls/depth_only_nyu.py
  Metadata:
    Parameters: 25134056
    Multiply-adds: 32356761600
    Training Data: NYUv2
- Name: fourth_channel_nyu
  In Collection: SPGNet
  Config: configs/controls/fourth_channel_nyu.py
  Metadata:
    Parameters: 25137192
    Multiply-adds: 32416972800
    Training Data: NYUv2
- Name: rgb_only_nyu
  In Collection: SPGNet
  Config: configs/controls/rgb_only_nyu.py
  Metadata:
    Parameters: 25134056
    Multiply-adds: 32356761600
    Training Data: NYUv2
- Name: spgnet_nyu_convnext
  In Collection: SPGNet
  Config: configs/spgnet/spgnet_nyu_convnext.py
  Metadata:
    Parameters: 97810392
    Multiply-adds: 95992437760
    Training Data: NYUv2
- Name: spgnet_nyu_laptop
  In Collection: SPGNet
  Config: configs/spgnet/spgnet_nyu_laptop.py
  Metadata:
    Parameters: 43408920
    Multiply-adds: 49754823680
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 36.21
- Name: spgnet_nyu_baseline
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_baseline.py
  Metadata:
    Parameters: 47557416
    Multiply-adds: 55836672000
    Training Data: NYUv2
- Name: spgnet_nyu_ccm
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_ccm.py
  Metadata:
    Parameters: 63288120
    Multiply-adds: 67798620160
    Training Data: NYUv2
- Name: spgnet_nyu_def
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_nyu_def.py
  Metadata:
    Parameters: 78562088
    Multiply-adds: 85377638400
    Training Data: NYUv2
- Name: spgnet_sun_baseline
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_baseline.py
  Metadata:
    Parameters: 47557029
    Multiply-adds: 55829299200
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.395
- Name: spgnet_sun_ccm
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_ccm.py
  Metadata:
    Parameters: 63287733
    Multiply-adds: 67791247360
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 46.375
- Name: spgnet_sun_def
  In Collection: SPGNet
  Config: configs/spgnet/ablation/spgnet_sun_def.py
  Metadata:
    Parameters: 78561701
    Multiply-adds: 85370265600
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.817
- Name: spgnet_nyu_study
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study.py
  Metadata:
    Parameters: 10902248
    Multiply-adds: 15674362880
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 16.91
- Name: spgnet_nyu_study_baseline
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_baseline.py
  Metadata:
    Parameters: 6996760
    Multiply-adds: 7794201600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 20.97
- Name: spgnet_nyu_study_ccm
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_ccm.py
  Metadata:
    Parameters: 8302440
    Multiply-adds: 10426465280
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 21.05
- Name: spgnet_nyu_study_def
  In Collection: SPGNet
  Config: configs/spgnet/study/spgnet_nyu_study_def.py
  Metadata:
    Parameters: 9596568
    Multiply-adds: 13042099200
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 17.59
- Name: ddnet_nyu
  In Collection: DDNet
  Config: configs/ddnet_nyu.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.9
- Name: ddnet_scannet
  In Collection: DDNet
  Config: configs/ddnet_scannet.py
  Metadata:
    Parameters: 49159316
    Multiply-adds: 285949952000
    Training Data: ScanNet
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 56.0
- Name: acnet_nyu
  In Collection: Baselines
  Config: configs/baselines/acnet_nyu.py
  Metadata:
    Parameters: 116628168
    Multiply-adds: 115596992512
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 44.318
- Name: acnet_sun
  In Collection: Baselines
  Config: configs/baselines/acnet_sun.py
  Metadata:
    Parameters: 116625849
    Multiply-adds: 115538010112
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 43.946
- Name: asymformer_nyu
  In Collection: Baselines
  Config: configs/baselines/asymformer_nyu.py
  Metadata:
    Parameters: 33059576
    Multiply-adds: 37454076800
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 48.734
- Name: asymformer_sun
  In Collection: Baselines
  Config: configs/baselines/asymformer_sun.py
  Metadata:
    Parameters: 33058805
    Multiply-adds: 37439331200
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 47.558
- Name: cmx_nyu_b2
  In Collection: Baselines
  Config: configs/baselines/cmx_nyu_b2.py
  Metadata:
    Parameters: 66581424
    Multiply-adds: 58337631232
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 54.1
- Name: cmx_nyu_b2_500e
  In Collection: Baselines
  Config: configs/baselines/cmx_nyu_b2_500e.py
  Metadata:
    Parameters: 66581424
    Multiply-adds: 58337631232
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 54.4
- Name: cmx_nyu_b4
  In Collection: Baselines
  Config: configs/baselines/cmx_nyu_b4.py
  Metadata:
    Parameters: 139874224
    Multiply-adds: 138071391232
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 56.0
- Name: cmx_sun_b2
  In Collection: Baselines
  Config: configs/baselines/cmx_sun_b2.py
  Metadata:
    Parameters: 66579885
    Multiply-adds: 58308140032
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 49.7
- Name: cmx_sun_b4
  In Collection: Baselines
  Config: configs/baselines/cmx_sun_b4.py
  Metadata:
    Parameters: 139872685
    Multiply-adds: 138041900032
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 52.1
- Name: dformerv2_nyu_b
  In Collection: Baselines
  Config: configs/baselines/dformerv2_nyu_b.py
  Metadata:
    Parameters: 53923050
    Multiply-adds: 77176519680
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 57.7
- Name: dformerv2_nyu_l
  In Collection: Baselines
  Config: configs/baselines/dformerv2_nyu_l.py
  Metadata:
    Parameters: 95550074
    Multiply-adds: 136800814080
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 58.4
- Name: dformerv2_nyu_s
  In Collection: Baselines
  Config: configs/baselines/dformerv2_nyu_s.py
  Metadata:
    Parameters: 26686018
    Multiply-adds: 40580628480
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 56.0
- Name: dformerv2_sun_b
  In Collection: Baselines
  Config: configs/baselines/dformerv2_sun_b.py
  Metadata:
    Parameters: 54203623
    Multiply-adds: 78518369280
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 52.8
- Name: dformerv2_sun_l
  In Collection: Baselines
  Config: configs/baselines/dformerv2_sun_l.py
  Metadata:
    Parameters: 95546999
    Multiply-adds: 136786068480
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 53.3
- Name: dformerv2_sun_s
  In Collection: Baselines
  Config: configs/baselines/dformerv2_sun_s.py
  Metadata:
    Parameters: 26966591
    Multiply-adds: 41922478080
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 51.5
- Name: esanet_nyu
  In Collection: Baselines
  Config: configs/baselines/esanet_nyu.py
  Metadata:
    Parameters: 46955840
    Multiply-adds: 45125031936
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 50.3
- Name: esanet_sun
  In Collection: Baselines
  Config: configs/baselines/esanet_sun.py
  Metadata:
    Parameters: 46949624
    Multiply-adds: 45048308736
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 48.17
- Name: primkd_nyu_b4
  In Collection: Baselines
  Config: configs/baselines/primkd_nyu_b4.py
  Metadata:
    Parameters: 140260272
    Multiply-adds: 138071391232
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 48.461
- Name: primkd_sun_b4
  In Collection: Baselines
  Config: configs/baselines/primkd_sun_b4.py
  Metadata:
    Parameters: 140258733
    Multiply-adds: 138041900032
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 46.035
- Name: sagate_nyu
  In Collection: Baselines
  Config: configs/baselines/sagate_nyu.py
  Metadata:
    Parameters: 110875160
    Multiply-adds: 181208899584
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 47.278
- Name: sagate_sun
  In Collection: Baselines
  Config: configs/baselines/sagate_sun.py
  Metadata:
    Parameters: 110872850
    Multiply-adds: 181194153984
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.112
- Name: segformer_nyu_b4
  In Collection: Baselines
  Config: configs/baselines/segformer_nyu_b4.py
  Metadata:
    Parameters: 62439656
    Multiply-adds: 66244857856
    Training Data: NYUv2
- Name: segformer_sun_b4
  In Collection: Baselines
  Config: configs/baselines/segformer_sun_b4.py
  Metadata:
    Parameters: 62438117
    Multiply-adds: 66215366656
    Training Data: SUNRGBD
- Name: sgacnet_nyu
  In Collection: Baselines
  Config: configs/baselines/sgacnet_nyu.py
  Metadata:
    Parameters: 30663365
    Multiply-adds: 33733715328
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 45.218
- Name: sgacnet_nyu_wide
  In Collection: Baselines
  Config: configs/baselines/sgacnet_nyu_wide.py
  Metadata:
    Parameters: 35660081
    Multiply-adds: 37380200064
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 49.4
- Name: sgacnet_sun
  In Collection: Baselines
  Config: configs/baselines/sgacnet_sun.py
  Metadata:
    Parameters: 30658685
    Multiply-adds: 33656992128
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 44.269
- Name: sgacnet_sun_wide
  In Collection: Baselines
  Config: configs/baselines/sgacnet_sun_wide.py
  Metadata:
    Parameters: 35653865
    Multiply-adds: 37303476864
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 47.8
- Name: shapeconv_nyu
  In Collection: Baselines
  Config: configs/baselines/shapeconv_nyu.py
  Metadata:
    Parameters: 106791717
    Multiply-adds: 168287207424
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 47.209
- Name: shapeconv_sun
  In Collection: Baselines
  Config: configs/baselines/shapeconv_sun.py
  Metadata:
    Parameters: 106790946
    Multiply-adds: 168272461824
    Training Data: SUNRGBD
  Results:
  - Task: Semantic Segmentation
    Dataset: SUNRGBD
    Metrics:
      published mIoU: 45.385
- Name: ddnet_nyu_concat
  In Collection: DDNet
  Config: configs/ddnet/fusion/ddnet_nyu_concat.py
  Metadata:
    Parameters: 45411624
    Multiply-adds: 298765516800
    Training Data: NYUv2
- Name: ddnet_nyu_product
  In Collection: DDNet
  Config: configs/ddnet/fusion/ddnet_nyu_product.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
- Name: ddnet_scannet_unweighted
  In Collection: DDNet
  Config: configs/ddnet/scannet/ddnet_scannet_unweighted.py
  Metadata:
    Parameters: 44176532
    Multiply-adds: 284531097600
    Training Data: ScanNet
- Name: ddnet_scannet_weighted
  In Collection: DDNet
  Config: configs/ddnet/scannet/ddnet_scannet_weighted.py
  Metadata:
    Parameters: 44176532
    Multiply-adds: 284531097600
    Training Data: ScanNet
- Name: fusenet_scannet
  In Collection: DDNet
  Config: configs/ddnet/scannet/fusenet_scannet.py
  Metadata:
    Parameters: 44176532
    Multiply-adds: 284531097600
    Training Data: ScanNet
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 53.5
- Name: pspnet_scannet
  In Collection: DDNet
  Config: configs/ddnet/scannet/pspnet_scannet.py
  Metadata:
    Parameters: 46592084
    Multiply-adds: 207498444800
    Training Data: ScanNet
  Results:
  - Task: Semantic Segmentation
    Dataset: ScanNet
    Metrics:
      published mIoU: 47.5
- Name: ddnet_nyu_ppm
  In Collection: DDNet
  Config: configs/ddnet/table1/ddnet_nyu_ppm.py
  Metadata:
    Parameters: 49170856
    Multiply-adds: 289488896000
    Training Data: NYUv2
- Name: ddnet_nyu_unweighted
  In Collection: DDNet
  Config: configs/ddnet/table1/ddnet_nyu_unweighted.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.3
- Name: fcn_nyu
  In Collection: DDNet
  Config: configs/ddnet/table1/fcn_nyu.py
  Metadata:
    Parameters: 19455848
    Multiply-adds: 99645849600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 30.5
- Name: fusenet_nyu
  In Collection: DDNet
  Config: configs/ddnet/table1/fusenet_nyu.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 32.7
- Name: ddnet_nyu_alpha01
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha01.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 23.9
- Name: ddnet_nyu_alpha02
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha02.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.8
- Name: ddnet_nyu_alpha03
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha03.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.7
- Name: ddnet_nyu_alpha04
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha04.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.1
- Name: ddnet_nyu_alpha05
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha05.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.9
- Name: ddnet_nyu_alpha06
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha06.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.1
- Name: ddnet_nyu_alpha07
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha07.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.4
- Name: ddnet_nyu_alpha08
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha08.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.0
- Name: ddnet_nyu_alpha09
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_alpha09.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.6
- Name: ddnet_nyu_beta01
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta01.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.5
- Name: ddnet_nyu_beta02
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta02.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.4
- Name: ddnet_nyu_beta03
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta03.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.2
- Name: ddnet_nyu_beta04
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta04.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 23.4
- Name: ddnet_nyu_beta05
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta05.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.3
- Name: ddnet_nyu_beta06
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta06.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 22.7
- Name: ddnet_nyu_beta07
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta07.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.5
- Name: ddnet_nyu_beta08
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta08.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.0
- Name: ddnet_nyu_beta09
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_beta09.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.8
- Name: ddnet_nyu_scratch
  In Collection: DDNet
  Config: configs/ddnet/table2/ddnet_nyu_scratch.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.5
- Name: ddnet_nyu_resnet_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_resnet_resnet.py
  Metadata:
    Parameters: 64183976
    Multiply-adds: 298136371200
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.1
- Name: ddnet_nyu_resnet_vgg
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_resnet_vgg.py
  Metadata:
    Parameters: 57143464
    Multiply-adds: 306472550400
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 24.4
- Name: ddnet_nyu_strided_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_strided_resnet.py
  Metadata:
    Parameters: 84101992
    Multiply-adds: 175236710400
    Training Data: NYUv2
- Name: ddnet_nyu_vgg_resnet
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_resnet.py
  Metadata:
    Parameters: 54712488
    Multiply-adds: 297349939200
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 26.1
- Name: ddnet_nyu_vgg_vgg
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_vgg.py
  Metadata:
    Parameters: 44188072
    Multiply-adds: 288070041600
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 25.7
- Name: ddnet_nyu_vgg_vgg_ppm
  In Collection: DDNet
  Config: configs/ddnet/table3/ddnet_nyu_vgg_vgg_ppm.py
  Metadata:
    Parameters: 49170856
    Multiply-adds: 289488896000
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      published mIoU: 29.8
- Name: guided_nyu_base
  In Collection: Guided
  Config: configs/guided/guided_nyu_base.py
  Metadata:
    Parameters: 88445305
    Multiply-adds: 181763428096
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 65.51
- Name: guided_nyu_base_rgb_only
  In Collection: Guided
  Config: configs/guided/guided_nyu_base_rgb_only.py
  Metadata:
    Parameters: 88445305
    Multiply-adds: 181763428096
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 64.98
- Name: guided_nyu_small
  In Collection: Guided
  Config: configs/guided/guided_nyu_small.py
  Metadata:
    Parameters: 23233657
    Multiply-adds: 58684936960
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 59.74
- Name: guided_nyu_small_rgb_only
  In Collection: Guided
  Config: configs/guided/guided_nyu_small_rgb_only.py
  Metadata:
    Parameters: 23233657
    Multiply-adds: 58684936960
    Training Data: NYUv2
  Results:
  - Task: Semantic Segmentation
    Dataset: NYUv2
    Metrics:
      measured mIoU: 59.6
