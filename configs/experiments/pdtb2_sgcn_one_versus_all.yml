# Tables 3 and 6 of the SGCN paper, on PDTB 2: each class against the rest, and the size of the GCN.
config: ../sgcn.cfg
seeds: 3
splits: [dev, test]
overrides:
  training.score_weights: {discourse_acc: 0.0, discourse_positive_f: 1.0}
variants:
  Comparison, SGCN:
    initialize.components.discourse_relation.positive_label: Comparison
  Comparison, Bi-LSTM:
    initialize.components.discourse_relation.positive_label: Comparison
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: false}
  Comparison, Bi-LSTM with attention:
    initialize.components.discourse_relation.positive_label: Comparison
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: true}
  Comparison, SGCN 50 wide:
    initialize.components.discourse_relation.positive_label: Comparison
    components.discourse_relation.model.head.gcn_width: 50
  Comparison, SGCN 150 wide:
    initialize.components.discourse_relation.positive_label: Comparison
    components.discourse_relation.model.head.gcn_width: 150
  Comparison, SGCN 200 wide:
    initialize.components.discourse_relation.positive_label: Comparison
    components.discourse_relation.model.head.gcn_width: 200
  Contingency, SGCN:
    initialize.components.discourse_relation.positive_label: Contingency
  Contingency, Bi-LSTM:
    initialize.components.discourse_relation.positive_label: Contingency
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: false}
  Contingency, Bi-LSTM with attention:
    initialize.components.discourse_relation.positive_label: Contingency
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: true}
  Contingency, SGCN 50 wide:
    initialize.components.discourse_relation.positive_label: Contingency
    components.discourse_relation.model.head.gcn_width: 50
  Contingency, SGCN 150 wide:
    initialize.components.discourse_relation.positive_label: Contingency
    components.discourse_relation.model.head.gcn_width: 150
  Contingency, SGCN 200 wide:
    initialize.components.discourse_relation.positive_label: Contingency
    components.discourse_relation.model.head.gcn_width: 200
  Expansion, SGCN:
    initialize.components.discourse_relation.positive_label: Expansion
  Expansion, Bi-LSTM:
    initialize.components.discourse_relation.positive_label: Expansion
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: false}
  Expansion, Bi-LSTM with attention:
    initialize.components.discourse_relation.positive_label: Expansion
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: true}
  Expansion, SGCN 50 wide:
    initialize.components.discourse_relation.positive_label: Expansion
    components.discourse_relation.model.head.gcn_width: 50
  Expansion, SGCN 150 wide:
    initialize.components.discourse_relation.positive_label: Expansion
    components.discourse_relation.model.head.gcn_width: 150
  Expansion, SGCN 200 wide:
    initialize.components.discourse_relation.positive_label: Expansion
    components.discourse_relation.model.head.gcn_width: 200
  Temporal, SGCN:
    initialize.components.discourse_relation.positive_label: Temporal
  Temporal, Bi-LSTM:
    initialize.components.discourse_relation.positive_label: Temporal
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: false}
  Temporal, Bi-LSTM with attention:
    initialize.components.discourse_relation.positive_label: Temporal
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: true}
  Temporal, SGCN 50 wide:
    initialize.components.discourse_relation.positive_label: Temporal
    components.discourse_relation.model.head.gcn_width: 50
  Temporal, SGCN 150 wide:
    initialize.components.discourse_relation.positive_label: Temporal
    components.discourse_relation.model.head.gcn_width: 150
  Temporal, SGCN 200 wide:
    initialize.components.discourse_relation.positive_label: Temporal
    components.discourse_relation.model.head.gcn_width: 200
tables:
  - title: One versus all (Tables 3 and 6)
    columns:
      F1: positive_f
    paper:
      test:
        Comparison, SGCN: [43.90]
        Comparison, Bi-LSTM: [37.14]
        Comparison, Bi-LSTM with attention: [39.25]
        Comparison, SGCN 50 wide: [41.78]
        Comparison, SGCN 150 wide: [42.81]
        Comparison, SGCN 200 wide: [40.39]
        Contingency, SGCN: [55.23]
        Contingency, Bi-LSTM: [52.96]
        Contingency, Bi-LSTM with attention: [54.21]
        Contingency, SGCN 50 wide: [51.89]
        Contingency, SGCN 150 wide: [54.32]
        Contingency, SGCN 200 wide: [52.73]
        Expansion, SGCN: [71.83]
        Expansion, Bi-LSTM: [69.72]
        Expansion, Bi-LSTM with attention: [70.48]
        Expansion, SGCN 50 wide: [71.40]
        Expansion, SGCN 150 wide: [71.80]
        Expansion, SGCN 200 wide: [71.22]
        Temporal, SGCN: [43.80]
        Temporal, Bi-LSTM: [34.78]
        Temporal, Bi-LSTM with attention: [37.06]
        Temporal, SGCN 50 wide: [41.14]
        Temporal, SGCN 150 wide: [43.21]
        Temporal, SGCN 200 wide: [39.02]
