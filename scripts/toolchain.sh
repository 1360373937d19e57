# shellcheck shell=bash
# Sourced by the scripts: gets the toolchain that DRIFTGATE_TORCH asks for, and puts it in reach.
# Sets $root, $flavour (cpu, cuda or own) and $build. nvcc refuses GCC 16, so with a CUDA build of
# libtorch only the cases and the GPU checks are built there, against the driftgate in $prebuilt.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
conda_tool=$(type -P micromamba mamba conda | head -n 1 || true)

die() {
  echo "$*" >&2
  exit 2
}

# installed_once FILE INSTALLER: prints the folder with the packages that a file lists, after running
# `INSTALLER FILE FOLDER` if need be. Such folders are in the user's cache, named by the file's
# content, so that clones share them.
installed_once() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/driftgate name=${1##*/} prefix
  prefix=$cache/${name%.*}-$(sha256sum <"$1" | cut -c 1-12)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$cache" || return
    (
      flock 9 || exit
      [[ -e $prefix/.complete ]] && exit
      echo "Installing the packages of $name into $prefix" >&2
      rm -rf "$prefix"
      "$2" "$1" "$prefix" >&2 && touch "$prefix/.complete"
    ) 9>"$prefix.lock" || return
  fi
  echo "$prefix"
}

install_with_conda() {
  # The override lets the CUDA packages install where there is no driver.
  CONDA_OVERRIDE_CUDA=13.2 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$conda_tool" env create --quiet --prefix "$2" --file "$1"
}

install_with_pip() {
  python3 -m venv "$2" && "$2/bin/pip" install --quiet --no-compile --requirement "$1"
}

environment_for() {
  installed_once "$1" install_with_conda
}

# The folder with TorchConfig.cmake, below a libtorch zip, a pip wheel or a conda prefix.
torch_config_in() {
  local folder
  for folder in "$1/share/cmake/Torch" "$1/Torch" "$1/torch/share/cmake/Torch" "$1"; do
    if [[ -e $folder/TorchConfig.cmake ]]; then
      (cd "$folder" && pwd)
      return
    fi
  done
  die "DRIFTGATE_TORCH is '$1': not cpu, not cuda, and no folder with share/cmake/Torch in it."
}

has_gpu() {
  nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null # With -q, a SIGPIPE could fail the pipeline.
}

case ${DRIFTGATE_TORCH:-} in
  "") if has_gpu; then flavour=cuda; else flavour=cpu; fi ;;
  cpu | cuda) flavour=$DRIFTGATE_TORCH ;;
  *) flavour=own ;;
esac
build=$root/build${DRIFTGATE_TORCH:+-$flavour}

if [[ $flavour == own ]]; then
  Torch_DIR=$(torch_config_in "$DRIFTGATE_TORCH") || exit
  export Torch_DIR
elif [[ -z $conda_tool ]]; then
  die "Install micromamba, mamba or conda, or set DRIFTGATE_TORCH to the folder of a libtorch."
fi

prebuilt=""
if [[ -n $conda_tool ]]; then
  if [[ $flavour == cpu ]]; then
    packages=environment.yml
  elif [[ $flavour == cuda || -e $Torch_DIR/../../../lib/libtorch_cuda.so ]]; then
    packages=environment-cuda.yml
    prebuilt=$build/prebuilt
  else
    packages=environment-tools.yml
  fi
  prefix=$(environment_for "$root/$packages") || die "The toolchain could not be installed."
  export PATH=$prefix/bin:$PATH
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export CC=$prefix/bin/gcc CXX=$prefix/bin/g++
  export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache
  if [[ $packages == environment-cuda.yml ]]; then
    export CUDACXX=$prefix/bin/nvcc CUDAHOSTCXX=$CXX
    CUDAToolkit_ROOT=$prefix/targets/$(uname -m)-linux
    export CUDAToolkit_ROOT CUDA_INC_PATH=$CUDAToolkit_ROOT # The second is for libtorch's FindCUDA.
  fi
fi
if [[ $flavour == cuda ]]; then
  venv=$(installed_once "$root/requirements-cuda.txt" install_with_pip) ||
    die "PyTorch's wheel could not be installed."
  export PATH=$venv/bin:$PATH
  Torch_DIR=$(torch_config_in "$venv"/lib/python3.*/site-packages) || exit
  export Torch_DIR
fi
if ! has_gpu; then
  # With no GPU to ask, libtorch's CMake files would list architectures that CUDA 13 refuses.
  export TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST:-9.0}
fi
export PATH=$build/bin:$PATH

# build_with PRESET [FLAG...]: configures with a preset of CMakePresets.json, and builds. The flags
# go to `cmake --build`.
build_with() {
  [[ -z $prebuilt ]] || in_cpu_flavour "$root/scripts/prebuild" "$prebuilt"
  cmake -S "$root" -B "$build" --preset "$1" --log-level=WARNING "-DDRIFTGATE_PREBUILT=$prebuilt"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}"
}

# Runs another script with GCC 16, and none of this flavour's packages in CMake's reach.
in_cpu_flavour() {
  env -u Torch_DIR -u CMAKE_PREFIX_PATH DRIFTGATE_TORCH=cpu "$@"
}
