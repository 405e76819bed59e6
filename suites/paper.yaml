# Todaka, Yamamoto and Akashi, at the paper's sizes. Headline experiments come first.
name: paper
title: Recycling the tables of dynamic programmes
seed: 0

experiments:
  fig2:
    title: Predicting the shortest tour's length
    instances: {name: cities, n: 10}
    train: 100000
    test: 10000
    reservoirs:
      - {name: maxtsp, label: MAXTSP}
      - {name: matching, label: MATCHING}
      - {name: input, label: INPUT}
      - {name: sqrt-na, label: √NA}
      - {name: std-rt, label: std_RT}
      - {name: elm, label: ELM, width: [16, 64, 256, 1024, 2304, 4096]}
      - {name: ngrc, label: NG-RC-INPUT, degree: [2, 3, 4]}
      - {name: ngrc, label: NG-RC-DIST, of: distances, degree: [1, 2, 3]}
    targets: [mintsp]

  table1:
    title: Building tours
    instances: {name: cities, n: 14}
    train: 500000
    test: 10000
    reservoirs: [{name: maxtsp, label: MAXTSP}]
    targets: [mintsp]
    readouts: [{name: ridge, alpha: 0.01, select: 2000, cpu_candidates: 4096}]
    decoders: [greedy]
    solvers:
      - {name: nearest-neighbor, label: NN}
      - {name: christofides, label: CHRIS}
      - {name: double-tree, label: Double tree}
      - {name: farthest-insertion, label: INSERT}
      - {name: local-search, label: Local search}
      - {name: exact, label: Exact DP}

  fig3:
    title: The same model on burma14
    instances: {name: cities, n: 14}
    train: 500000
    test:
      - path: burma14.tsp
        url: http://comopt.ifi.uni-heidelberg.de/software/TSPLIB95/
    reservoirs: [{name: maxtsp, label: MAXTSP}]
    targets: [mintsp]
    readouts: [{name: ridge, alpha: 0.01, select: 2000, cpu_candidates: 4096}]
    decoders: [greedy]
    solvers:
      - {name: farthest-insertion, label: INSERT}
      - {name: christofides, label: CHRIS}
      - {name: nearest-neighbor, label: NN}

  table2:
    title: Building subsets
    instances: {name: numbers, count: 10, max_value: 10}
    train: {per_feature: 10}
    test: 2000
    reservoirs: [{name: decssp, label: DECSSP}]
    targets: [maxssp, minssp]
    decoders: [{name: greedy, round: [true, false]}]
    solvers: [{name: exact, label: Exact DP}]

  fig4:
    title: Predicting the size of the best subset
    instances: {name: numbers, count: 10, max_value: 10}
    train: {per_feature: 10}
    test: 2000
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: input, label: INPUT}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: [33, 68, 137, 275, 550, 1101, 2203]}
      - {name: ngrc, label: NG-RC, degree: [2, 3, 4, 5]}
    targets: [maxssp, minssp]

  fig5a:
    title: Tour lengths against the size of the training set
    instances: {name: cities, n: 10}
    train: {per_feature: [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 100]}
    test: 10000
    reservoirs:
      - {name: maxtsp, label: MAXTSP}
      - {name: matching, label: MATCHING}
      - {name: elm, label: ELM, width: [256, 1024, 2304]}
      - {name: ngrc, label: NG-RC-INPUT, degree: [2, 3]}
      - {name: ngrc, label: NG-RC-DIST, of: distances, degree: [1, 2]}
    targets: [mintsp]
    save_models: false

  fig5bc:
    title: Subset sizes against the size of the training set
    instances: {name: numbers, count: 10, max_value: 10}
    train: {per_feature: [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 100], max: 60000}
    test: 2000
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: input, label: INPUT}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: [33, 68, 137, 275, 550, 1101, 2203]}
      - {name: ngrc, label: NG-RC, degree: [2, 3, 4, 5]}
    targets: [maxssp, minssp]
    save_models: false

  fig6:
    title: Tours against the number of selected features
    instances: {name: cities, n: 14}
    train: 500000
    test: 10000
    reservoirs: [{name: maxtsp, label: MAXTSP}]
    targets: [mintsp]
    readouts: [{name: ridge, alpha: 0.01, select: [100, 250, 500, 1000, 2000, 4000], cpu_candidates: 4096}]
    decoders: [greedy]

  fig7:
    title: Subset sizes for every U and D
    instances:
      name: numbers
      count: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20]
      max_value: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20]
    train: {per_feature: 10}
    test: 2000
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: input, label: INPUT}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: {match: decssp}}
      - {name: ngrc, label: NG-RC, degree: {match: decssp}}
    targets: [maxssp, minssp]
    save_models: false

  fig8: &subsets-by-method
    title: Subproblem values during construction
    instances: {name: numbers, count: 10, max_value: 10}
    train: {per_feature: 10}
    test: 2000
    reservoirs:
      - {name: decssp, label: DECSSP}
      - {name: input, label: INPUT}
      - {name: elm, label: ELM, activation: sigmoid, weights: uniform, width: 550}
      - {name: ngrc, label: NG-RC, degree: 4}
    targets: [maxssp, minssp]
    decoders: [{name: greedy, round: true}]
    breakdown: true

  fig9:
    <<: *subsets-by-method
    title: Constructed subsets for each sum

views:
  - kind: table
    experiment: table1
    title: "Table 1: Building tours"
    caption: >-
      The mean percentage by which each method's tour is longer than the shortest, on 14 random
      cities. As in the paper, MAXTSP's time leaves out its table.
    metrics: [gap, marginal_seconds]

  - kind: costs
    experiment: table1
    title: "Table 1, costs: Recycling against solving directly"

  - kind: table
    experiment: table2
    title: "Table 2: Building subsets"
    caption: >-
      The share of sums answered with a subset of the right sum and the optimal size, or rightly
      called unreachable, for 10 numbers from 1 to 10. The paper's figures come from rounding
      the predictions before comparing them (round=true).
    metrics: [accuracy, accuracy_reachable, table_seconds, marginal_seconds]
    labels: {accuracy_reachable: Accuracy where reachable}

  - kind: costs
    experiment: table2
    title: "Table 2, costs: Recycling against solving directly"
    caption: One DECSSP table serves both targets, and each row counts it in full.

  - kind: lines
    experiment: fig2
    title: "Fig. 2a: Predicting the shortest tour's length"
    caption: >-
      Mean absolute percentage error of a ridge readout against the number of features, on 10
      random cities, with 100,000 training instances.
    metric: mape
    x: n_features
    log: [x]

  - kind: gallery
    experiment: fig2
    title: "Fig. 2b–e: What the reservoirs compute"
    caption: >-
      One test instance, with its shortest tour, the longest tour that MAXTSP finds, the
      minimum-weight matching, and the convex hull behind √NA.
    show: [reference, reservoir]
    where: {method: [MAXTSP, √NA, MATCHING]}

  - kind: gallery
    experiment: fig3
    title: "Fig. 3: Tours of burma14"
    caption: >-
      Each method's tour of the TSPLIB instance and its gap, in the file's own distances. MAXTSP
      was trained on random cities in the unit square.
    metric: gap

  - kind: lines
    experiment: fig4
    title: "Fig. 4: Predicting the size of the best subset"
    caption: >-
      The paper's kappa against the number of features, for 10 numbers from 1 to 10, with 10
      training instances a feature. Kappa is 0 for always giving each sum's most frequent answer
      and 1 for no error.
    metric: kappa
    x: n_features
    log: [x]

  - kind: table
    experiment: fig4
    title: "Fig. 4, other measures: DECSSP"
    caption: >-
      Accuracy and both kappas, with the share of sums that no subset reaches and the share of
      test instances that also occur in training.
    where: {method: DECSSP}

  - kind: lines
    experiment: fig5a
    title: "Fig. 5a: Tour lengths against the size of the training set"
    caption: Error of the predicted length as in Fig. 2a, for each set of features and its width.
    metric: mape
    x: per_feature
    log: [x, y]

  - kind: lines
    experiment: fig5bc
    title: "Fig. 5b, c: Subset sizes against the size of the training set"
    caption: Kappa as in Fig. 4, with at most 60,000 training instances.
    metric: kappa
    x: per_feature
    log: [x]
    limits: [0, 1]

  - kind: lines
    experiment: fig6
    title: "Fig. 6: Tours against the number of selected features"
    caption: The gap of Table 1's model as recursive elimination keeps more or fewer cells.
    metric: gap
    x: readout.select
    log: [x]
    labels: {readout.select: Selected features}

  - kind: heatmap
    experiment: fig7
    title: "Fig. 7: Subset sizes for every U and D"
    caption: >-
      Kappa for D numbers from 1 to U. ELM has as many features as DECSSP, and NG-RC has the degree
      that comes closest.
    metric: kappa
    x: instances.max_value
    y: instances.count
    limits: [0, 1]
    labels: {instances.max_value: U, instances.count: D}

  - kind: heatmap
    experiment: fig8
    title: "Fig. 8: Subproblem values during construction"
    caption: >-
      Accuracy of the predicted size of the best subset of the first i numbers with sum j. Sums
      over 10 i cannot occur, and are blank.
    metric: step_accuracy_by_query
    x: query
    y: step
    labels: {query: Sum j, step: Numbers i, step_accuracy_by_query: Accuracy}

  - kind: bars
    experiment: fig9
    title: "Fig. 9: Constructed subsets for each sum"
    caption: >-
      Accuracy of the constructed subset for each target sum. The largest sums are out of reach
      in nearly every instance, and the right answer is then to say so.
    metric: accuracy_by_query
    labels: {query: Sum}

# The gaps of the heuristics may differ by three standard errors of the difference between two
# test sets, plus the paper's rounding. A speed-up counts as ninefold to within a third.
claims:
  - kind: value
    experiment: fig2
    source: Fig. 2a
    statement: The MAXTSP table predicts the shortest tour's length with an error of 1.61%.
    metric: mape
    where: {method: MAXTSP}
    published: 1.61
    tolerance: 0.05

  - kind: leads
    experiment: fig2
    source: Fig. 2a
    statement: No other set of features predicts the shortest tour's length as well as MAXTSP.
    metric: mape
    best: lowest
    leader: {method: MAXTSP}

  - kind: value
    experiment: table1
    source: Table 1
    statement: Tours built from the MAXTSP table are 1.03% longer than the shortest.
    metric: gap
    where: {method: MAXTSP}
    published: 1.03
    tolerance: 0.09

  - kind: value
    experiment: table1
    source: Table 1
    statement: Farthest insertion has a gap of 1.28%.
    metric: gap
    where: {method: INSERT}
    published: 1.28
    tolerance: 0.1

  - kind: value
    experiment: table1
    source: Table 1
    statement: Nearest neighbour has a gap of 14.3%.
    metric: gap
    where: {method: NN}
    published: 14.3
    tolerance: 0.5

  - kind: value
    experiment: table1
    source: Table 1
    statement: Christofides has a gap of 18.8%.
    metric: gap
    where: {method: CHRIS}
    published: 18.8
    tolerance: 0.5

  - kind: leads
    experiment: table1
    source: Table 1
    statement: MAXTSP builds shorter tours than the paper's three heuristics.
    metric: gap
    best: lowest
    leader: {method: MAXTSP}
    rivals: {method: [INSERT, CHRIS, NN]}

  - kind: ratio
    experiment: table1
    source: Table 1
    statement: Given its table, MAXTSP builds a tour about nine times faster than the exact DP.
    numerator: [{metric: total_seconds, where: {solver: exact}}]
    denominator: [{metric: marginal_seconds, where: {method: MAXTSP}}]
    published: 8.6 # 11.9 ms over 1.38 ms
    tolerance: 3

  - kind: value
    experiment: fig3
    source: Fig. 3
    statement: MAXTSP finds the optimal tour of burma14.
    metric: gap
    where: {method: MAXTSP}
    published: 0
    tolerance: 0

  - kind: leads
    experiment: fig4
    source: Fig. 4a
    statement: The DECSSP table predicts MAXSSP better than every generic set of features.
    metric: kappa
    best: highest
    where: {target: maxssp}
    leader: {method: DECSSP}

  - kind: leads
    experiment: fig4
    source: Fig. 4b
    statement: The DECSSP table predicts MINSSP better than every generic set of features.
    metric: kappa
    best: highest
    where: {target: minssp}
    leader: {method: DECSSP}

  - kind: value
    experiment: table2
    source: Table 2
    statement: With rounding, DECSSP builds the right MAXSSP solution 91.8% of the time.
    metric: accuracy
    where: {method: DECSSP, target: maxssp, decoder.round: true}
    published: 91.8
    tolerance: 0.8

  - kind: value
    experiment: table2
    source: Table 2
    statement: With rounding, DECSSP builds the right MINSSP solution 99.5% of the time.
    metric: accuracy
    where: {method: DECSSP, target: minssp, decoder.round: true}
    published: 99.5
    tolerance: 0.3

  - kind: ratio
    experiment: table2
    source: Table 2
    statement: One DECSSP table and two readouts are about nine times faster than two exact DPs.
    numerator:
      - {metric: total_seconds, where: {solver: exact, target: maxssp}}
      - {metric: total_seconds, where: {solver: exact, target: minssp}}
    denominator:
      - {metric: table_seconds, where: {decoder.round: true, target: maxssp}}
      - {metric: marginal_seconds, where: {decoder.round: true, target: maxssp}}
      - {metric: marginal_seconds, where: {decoder.round: true, target: minssp}}
    published: 8.9 # 0.579 over 0.065
    tolerance: 3

  - kind: leads
    experiment: fig9
    source: Fig. 9a
    statement: DECSSP builds right MAXSSP solutions more often than the generic features.
    metric: accuracy
    best: highest
    where: {target: maxssp}
    leader: {method: DECSSP}

  - kind: leads
    experiment: fig9
    source: Fig. 9b
    statement: DECSSP builds right MINSSP solutions more often than the generic features.
    metric: accuracy
    best: highest
    where: {target: minssp}
    leader: {method: DECSSP}
