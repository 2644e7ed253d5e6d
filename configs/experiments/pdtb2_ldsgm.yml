# Tables 1 to 4 of the LDSGM paper, on PDTB 2.
config: ../ldsgm.cfg
seeds: 5
splits: [dev, test]
variants:
  LDSGM: {}
  Without GCN:
    components.discourse_relation.model.head.gcn_depth: 0
  Without label attention:
    components.discourse_relation.model.head.label_attention: false
  Without previous predictions:
    components.discourse_relation.model.head.previous_predictions: false
  Without mutual learning:
    components.discourse_relation.model.head.mutual_learning: 0.0
  Multi-task softmax:
    components.discourse_relation.model.head.decoder: softmax
  CRF:
    components.discourse_relation.model.head.decoder: crf
  Ensemble of both decoders:
    components.discourse_relation.model.head.decoder: ensemble
    components.discourse_relation.model.head.mutual_learning: 0.0
tables:
  - title: LDSGM and its ablations (Tables 1 and 3)
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
      Conn. F1: connective_macro_f
      Conn. acc.: connective_acc
    paper:
      test:
        LDSGM: [63.73, 71.18, 40.49, 60.33, 10.68, 32.20]
        Without GCN: [63.47, 70.77, 39.32, 59.54, 9.81, 30.94]
        Without label attention: [62.84, 70.19, 39.15, 59.09, 10.64, 31.32]
        Without previous predictions: [63.68, 70.78, 39.27, 59.62, 10.08, 30.86]
        Without mutual learning: [62.93, 70.66, 39.71, 59.59, 10.67, 31.54]
        Multi-task softmax: [62.82, 70.25, 38.28, 58.37, 9.60, 30.82]
        CRF: [62.82, 70.53, 38.82, 59.09, 10.41, 31.24]
        Ensemble of both decoders: [63.04, 70.80, 39.91, 59.61, 8.61, 29.95]
  - title: Consistency (Table 2)
    variants: [LDSGM, Without mutual learning]
    columns:
      Top-Sec: top_sec
      Top-Sec-Con: top_sec_con
    paper:
      test:
        LDSGM: [58.61, 26.85]
        Without mutual learning: [57.86, 25.31]
  - title: F1 per type (Table 4)
    variants: [LDSGM]
    columns:
      Asynchronous: type_per_label/Temporal.Asynchronous/f
      Synchrony: type_per_label/Temporal.Synchrony/f
      Cause: type_per_label/Contingency.Cause/f
      Pragmatic cause: type_per_label/Contingency.Pragmatic cause/f
      Contrast: type_per_label/Comparison.Contrast/f
      Concession: type_per_label/Comparison.Concession/f
      Conjunction: type_per_label/Expansion.Conjunction/f
      Instantiation: type_per_label/Expansion.Instantiation/f
      Restatement: type_per_label/Expansion.Restatement/f
      Alternative: type_per_label/Expansion.Alternative/f
      List: type_per_label/Expansion.List/f
    paper:
      test:
        LDSGM: [56.47, 0.0, 64.36, 0.0, 63.52, 0.0, 57.91, 72.60, 58.06, 63.46, 8.98]
