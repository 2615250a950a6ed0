analysis_sources = files(
  'analyse.c',
  'balance.c',
  'defects.c',
  'levels.c',
  'noise.c',
  'pattern.c',
  'rows.c',
  'scale.c',
  'spectrum.c',
  'spot.c',
  'survey.c',
  'temperature.c',
)
