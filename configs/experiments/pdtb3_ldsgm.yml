# LDSGM on PDTB 3's 14 types. Neither paper has figures for this corpus.
config: ../ldsgm.cfg
seeds: 5
splits: [dev, test]
variants:
  LDSGM: {}
tables:
  - title: LDSGM on PDTB 3
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
      Conn. F1: connective_macro_f
      Conn. acc.: connective_acc
