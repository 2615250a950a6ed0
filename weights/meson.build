weights_resource = import('gnome').compile_resources(
  'resource',
  'weights.gresource.xml',
  c_name: 'nd_weights',
)
