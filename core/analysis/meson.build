analysis_sources = files('analyse.c', 'spot.c', 'survey.c', 'temperature.c')
