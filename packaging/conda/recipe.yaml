# For ./build.sh package conda. conda-forge has no VkFFT, so the any-length kernel serves all FFTs.
package:
  name: clstream
  version: ${{ env.get("CLSTREAM_VERSION") }}

source:
  path: ../..

build:
  script:
    - meson setup build-conda --prefix="$PREFIX" --libdir=lib -Dauto_features=enabled -Dblas=openblas
      -Dvkfft=disabled -Dsamples=disabled -Dtests=disabled -Dfortran=disabled
    - meson install -C build-conda

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - sysroot_linux-64 2.28.*
    - meson >=1.0
    - ninja
    - pkg-config
  host:
    - ocl-icd
    - opencl-headers
    - clhpp
    - fmt >=9.1
    - xxhash >=0.8.1
    - nlohmann_json >=3.11.2
    - cli11 >=2.1.2
    - openblas
  run:
    - __glibc >=2.28

about:
  license: BSD-3-Clause
  license_file: LICENSE
  summary: OpenCL stream runtime for CP2K, DBCSR and other host codes
