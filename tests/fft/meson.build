# The tests of libclstream-fft.
