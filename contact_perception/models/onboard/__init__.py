"""The default model: DecoDINO's and PIHOT's heads on one small encoder, for every person."""
