#pragma once

namespace superagent::hand {

// A pattern for glob(3): what the programs in the host's /usr need from outside it. Nothing is
// listed in which people put logins, such as npmrc, pip.conf, gemrc or Maven's settings.xml.
inline constexpr const char* system_files =
    "/{etc/{"
    // The C library and the system's name.
    "alternatives,ld.so.cache,ld.so.conf,ld.so.conf.d,localtime,timezone,locale.alias,protocols,"
    "services,netconfig,shells,mime.types,os-release,lsb-release,debian_version,dpkg/origins,"
    // Certificates.
    "ssl/certs,ssl/openssl.cnf,pki/ca-trust,pki/java,pki/tls/certs,pki/tls/openssl.cnf,"
    "crypto-policies,ca-certificates/extracted,"
    // Languages.
    "java,java-*,maven/m2.conf,maven/logging,groovy,python3*,php,R,mono,dotnet,ocamlfind.conf,"
    "octave.conf,matplotlibrc,openmpi,"
    // Pages, pictures and documents.
    "fonts,firefox-esr,X11/rgb.txt,ImageMagick-*,ghostscript,papersize,groff,texmf,xml,sgml,"
    "asciidoc,libreoffice"
    "},var/{cache/fontconfig,lib/{gems,ghc,texmf,ghostscript,sgml-base,aspell}}}";

}  // namespace superagent::hand
