# scripts/update-translations keeps the catalogues in step with the source.
if find_program('msgfmt', required: false).found()
  import('i18n').gettext(meson.project_name())
endif
