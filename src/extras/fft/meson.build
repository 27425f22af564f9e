have_fft = false
