analysis_sources = files('analyse.c', 'survey.c')
