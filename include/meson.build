install_headers('neural-demosaic.h')
