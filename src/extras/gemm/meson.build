have_gemm = false
