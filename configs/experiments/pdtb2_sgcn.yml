# Table 4 of the SGCN paper, on PDTB 2.
config: ../sgcn.cfg
seeds: 3
splits: [dev, test]
variants:
  SGCN: {}
  Bi-LSTM:
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: false}
  Bi-LSTM with attention:
    components.discourse_relation.model.head: {"@architectures": spacy_idrr.BiLSTM.v1, attention: true}
tables:
  - title: Four classes (Table 4)
    columns:
      F1: class_macro_f
      Accuracy: class_acc
    paper:
      test:
        SGCN: [47.38, 56.79]
        Bi-LSTM: [36.79, 54.09]
        Bi-LSTM with attention: [42.24, 55.62]
