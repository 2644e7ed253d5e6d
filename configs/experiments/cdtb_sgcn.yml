# Table 5 of the SGCN paper, on the CDTB of CoNLL-2016.
extends: pdtb2_sgcn.yml
config: ../sgcn_zh.cfg
splits: [dev, test, blind-test]
tables:
  - title: Nine senses (Table 5)
    columns:
      Accuracy: class_acc
    paper:
      test:
        SGCN: [73.85]
        Bi-LSTM: [71.94]
        Bi-LSTM with attention: [72.63]
      blind-test:
        SGCN: [66.02]
        Bi-LSTM: [62.88]
        Bi-LSTM with attention: [64.07]
