"""Finding mislabels by clustering dissimilarities (Orozco-Alzate and Castellanos-Domínguez, 2007).

traces        Traces, the waveforms of a catalogue
spectra       choose_band, event_spectra: Yule-Walker spectra of unit area on one grid
dissimilarity l1_matrix
clusterings   Clusterings, match_clusters, is_degenerate, cross_table
classifiers   BayesNL, 1-NN and BayesNQ
experiment    run_experiment: both result tables, for all classes or a subset
projection    map_2d
"""
