"""A recipe for Spack, which has not been run. Build a checkout with `spack dev-build clstream@develop`."""

from spack.package import MesonPackage, conflicts, depends_on, license, variant, version

BLAS_OPTIONS = {"openblas": "openblas", "flexiblas": "flexiblas", "intel-oneapi-mkl": "mkl", "blis": "blis"}


class Clstream(MesonPackage):
    """OpenCL stream runtime for CP2K, DBCSR and other host codes."""

    license("BSD-3-Clause")
    version("develop")

    variant("gemm", default=True, description="The GEMM and the drop-in BLAS")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("meson@1.0:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("ocl-icd")
    depends_on("opencl-clhpp")
    depends_on("fmt@9.1:")
    depends_on("xxhash@0.8.1:")
    depends_on("nlohmann-json@3.11.2:")
    depends_on("cli11@2.1.2:")
    depends_on("blas", when="+gemm")
    conflicts("%gcc@:11")

    def meson_args(self) -> list[str]:
        arguments = ["-Dcommand=enabled", "-Dsamples=disabled", "-Dtests=disabled", "-Dfortran=disabled"]
        if not self.spec.satisfies("+gemm"):
            return [*arguments, "-Dgemm=disabled"]
        return [*arguments, "-Dgemm=enabled", f"-Dblas={BLAS_OPTIONS.get(self.spec['blas'].name, 'auto')}"]
